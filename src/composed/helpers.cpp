#include "composed/helpers.hpp"

#include "wgx/arrange.hpp"

namespace wgx {

Tensor adjoint(const Tensor& x) { return conj(swapaxes(x, -2, -1)); }

int axis_in(const Tensor& x, std::int64_t axis, std::string_view function) {
  return static_cast<int>(resolve_axis(axis, node_of(x, function)->shape.size(), function));
}

Tensor along(const Tensor& x, int axis, const Index& entry) {
  std::vector<Index> index(axis < 0 ? axis + x.ndim() : axis, Slice{});
  index.push_back(entry);
  return x.index(index);
}

Shape with_size(Shape shape, std::size_t axis, std::int64_t size) {
  shape[axis] = size;
  return shape;
}

Shape joined(std::span<const std::int64_t> a, std::span<const std::int64_t> b) {
  Shape shape = a;
  for (const std::int64_t size : b) shape.push_back(size);
  return shape;
}

Tensor around(const Tensor& x, int axis) {
  const Shape shape = x.shape();
  return reshape(
      x, {element_count(std::span(shape).first(axis)), shape[axis], element_count(std::span(shape).subspan(axis + 1))});
}

Tensor stood_along(const Tensor& vector, int axis, int rank) {
  return reshape(vector, with_size(std::vector<int>(rank, 1), axis, vector.size()));
}

std::pair<Tensor, Tensor> together(const Argument& a, const Argument& b) {
  const Tensor model = add(a, b);
  return {asarray(a, like(model)), asarray(b, like(model))};
}

Tensor beside(const Tensor& x, const Argument& value, std::optional<DType> dtype) {
  if (value.tensor() == nullptr) return asarray(value, {dtype, x.device()});
  return astype(*value.tensor(), dtype.value_or(value.tensor()->dtype()));
}

Rows::Rows(const Tensor& x, const Axes& axes, bool keepdims, std::string_view function) {
  const Shape shape = node_of(x, function)->shape;
  const ir::AxisSet reduced = axis_set(axes, shape.size(), function);
  std::array<std::vector<std::int64_t>, 2> order;
  std::array<std::int64_t, 2> sizes{1, 1};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool goes = ir::has_axis(reduced, axis);
    order.at(goes ? 1 : 0).push_back(static_cast<std::int64_t>(axis));
    sizes.at(goes ? 1 : 0) *= shape[axis];
    if (!goes || keepdims) result.push_back(goes ? 1 : shape[axis]);
  }
  order[0].insert(order[0].end(), order[1].begin(), order[1].end());
  matrix = reshape(permute_dims(x, order[0]), sizes);
}

bool fits_binding(const Tensor& x, std::uint64_t bytes) {
  const DeviceLimits limits = x.device().info().limits;
  return limits.max_binding_bytes == 0 ||
         (bytes + 1024 <= limits.max_binding_bytes && bytes <= limits.max_buffer_bytes);
}

void require_ndim(const Tensor& x, int least, int most, std::string_view function) {
  const Shape& shape = node_of(x, function)->shape;
  if (x.ndim() >= least && x.ndim() <= most) return;
  const std::string wanted = least == most      ? text("{}", least)
                             : most >= max_ndim ? text("{} or more", least)
                                                : text("{} to {}", least, most);
  fail<ShapeError>(function, "takes {} dimensions, and was given shape {}", wanted, shape);
}

void require_integers(const Tensor& x, std::string_view function) {
  if (is_inexact(node_of(x, function)->dtype) && x.size() > 0)
    fail<DTypeError>(function, "takes integers there, and was given {}; cast with astype", x.dtype());
}

void require_real(const Argument& value, std::string_view function) {
  if (value.tensor() != nullptr) return require_real(node_of(*value.tensor(), function)->dtype, function);
  if (value.number()->kind() == Scalar::Kind::complex) require_real(complex128, function);
}

void require_all(const Tensor& holds, std::string_view function, std::string_view otherwise) {
  wgx::bind(ir::Require{text("[{}] {}", function, otherwise)}, {node_of(all(holds), function)});
}

void require_matrices(const Tensor& holds, std::string_view function, std::string_view otherwise) {
  wgx::bind(ir::Require{text("[{}] {}", function, otherwise), true}, {node_of(all(holds), function)});
}

}  // namespace wgx
