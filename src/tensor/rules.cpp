#include "tensor/rules.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/strings.hpp"

namespace wgx {

void require_same_device(const schedule::Node& a, const schedule::Node& b, std::string_view function) {
  if (a.backend == b.backend) return;
  a.backend->runtime().require_open();
  b.backend->runtime().require_open();
  const std::string first = device_of(*a.backend).info().id;
  const std::string second = device_of(*b.backend).info().id;
  fail<ArgumentError>(function, "the tensors are on different devices, {} and {}{}; move one with to_device", first,
                      second, first == second ? ", which were opened apart, each with its own options" : "");
}

bool broadcasts_to(const Shape& from, const Shape& to) {
  const auto fits = [](std::int64_t size, std::int64_t wanted) { return size == wanted || size == 1; };
  return from.size() <= to.size() && std::equal(from.begin(), from.end(), to.end() - from.size(), fits);
}

NodePtr broadcast(const NodePtr& node, const Shape& shape) {
  return node->shape == shape ? node : prim::view(node, [&](const Layout& layout) { return layout.broadcast(shape); });
}

Shape resolve_shape(Shape shape, std::int64_t count, std::string_view function) {
  const Shape asked = shape;
  if (std::ranges::count(shape, -1) > 1) fail<ShapeError>(function, "shape {} has more than one -1", asked);
  std::int64_t* unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) *unknown = 1;
  check_shape(shape, function);
  const std::int64_t known = element_count(shape);
  if (unknown != shape.end() && known > 0) *unknown = count / known;
  if (element_count(shape) != count || (unknown != shape.end() && known == 0)) {
    fail<ShapeError>(function, "cannot arrange {} elements in shape {}", count, asked);
  }
  check_shape(shape, function);
  return shape;
}

std::size_t resolve_axis(std::int64_t axis, std::size_t rank, std::string_view function) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count)
    fail<AxisError>(function, "axis {} is out of range for {} dimensions", axis, rank);
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

Shape resolve_axes(const Axes& axes, std::size_t rank, std::string_view function) {
  Shape result;
  while (axes.all() && result.size() < rank) result.push_back(std::ssize(result));
  for (const std::int64_t given : axes.list()) {
    const auto axis = static_cast<std::int64_t>(resolve_axis(given, rank, function));
    if (std::ranges::count(result, axis) > 0) fail<ShapeError>(function, "axis {} is given twice", axis);
    result.push_back(axis);
  }
  return result;
}

ir::AxisSet axis_set(const Axes& axes, std::size_t rank, std::string_view function) {
  ir::AxisSet set = 0;
  for (const std::int64_t axis : resolve_axes(axes, rank, function)) set |= 1U << axis;
  return set;
}

std::size_t choice_of(std::string_view given, std::initializer_list<std::string_view> names, std::string_view function,
                      std::string_view parameter) {
  const auto found = std::ranges::find(names, given);
  if (found != names.end()) return found - names.begin();
  std::vector<std::string> quoted;
  for (const std::string_view each : names) quoted.push_back(quote(each));
  fail<ArgumentError>(function, "{} is {}, and must be one of {}", parameter, quote(given), join(quoted));
}

void require_whole(const Argument& value, DType dtype, std::string_view function) {
  const Scalar* number = value.number();
  if (number != nullptr && number->kind() == Scalar::Kind::floating && is_integer(dtype) &&
      cast_to(dtype, *number).value() != std::trunc(number->value()))
    fail<DTypeError>(function, "the value {} does not fit in {}", number->value(), dtype);
}

void require_real(DType dtype, std::string_view function) {
  if (is_complex(dtype))
    fail<DTypeError>(function, "takes real numbers, and was given {}; use real, imag or abs", dtype);
}

}  // namespace wgx
