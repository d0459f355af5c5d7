#include "wgx/detail/window.hpp"

#include <cmath>

#include "composed/helpers.hpp"
#include "registry/registry.hpp"
#include "tensor/complex_math.hpp"
#include "tensor/elementwise.hpp"
#include "tensor/index.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/linear.hpp"
#include "wgx/views.hpp"

namespace wgx::detail {
namespace {

using registry::Converter;
using Part = Window::Part;

Layout layout_of(const Window& window) { return {window.shape, window.strides, window.offset}; }
Window window_of(const Layout& layout, Part part) { return {layout.shape, layout.strides, layout.offset, part}; }

bool covers(const Layout& layout, const Tensor& base) { return layout.is_dense() && layout.count() == base.size(); }

Tensor elements(const Tensor& base, const Layout& layout) {
  return covers(layout, base) ? reshape(base, layout.shape)
                              : wrap(bind_one(ir::View{layout}, {node_of(base, "index")}));
}

// change(part) is given one part of those complex numbers.
template <class Change>
void change_part(Tensor& base, const Layout& layout, Part part, Change change) {
  const auto changed = [&](const Tensor& z) {
    std::array both{real(z), imag(z)};
    change(both.at(part == Part::imag ? 1 : 0));
    return from_parts(both[0], both[1]);
  };
  const Tensor values = changed(elements(base, layout));
  assign(base, layout, {}, values);
}

}  // namespace

Window Window::of_all(const Shape& shape) { return window_of(Layout::dense(shape), Part::whole); }

bool Window::is_dense() const { return part == Part::whole && layout_of(*this).is_dense(); }

Tensor read_window(const Tensor& base, const Window& window) {
  const Tensor picked = elements(base, layout_of(window));
  return window.part == Part::whole ? picked : window.part == Part::real ? real(picked) : imag(picked);
}

Tensor copy_of(const Tensor& x) { return wrap(prim::cast(node_of(x, "copy"), x.dtype())); }

bool is_same_tensor(const Tensor& a, const Tensor& b) { return Access::node(a) == Access::node(b); }

void check_indices(const Tensor& x) { prim::check(node_of(x, "index")); }

void check_scalar(const Tensor& x, DType target) {
  if (!is_floating(x.dtype()) || !is_integer(target)) return;
  const bool has_sign = is_signed(lane_of(target));
  const double end = std::ldexp(1, 8 * static_cast<int>(itemsize(target)) - (has_sign ? 1 : 0));
  require_all((trunc(x) >= (has_sign ? -end : 0)) & (x < end), "index",
              text("the value is NaN, or does not fit in {}", target));
}

// A view of positions is again positions, whose layout is the answer.
std::optional<Window> call_on_window(std::size_t function, const Tensor& base, const Window& window,
                                     std::vector<Value> values) {
  const Recorder::Pause pause;
  values.at(0) = wrap(prim::positions(node_of(base, "index")->backend, layout_of(window)));
  const Tensor result = std::get<Tensor>(call(function, values, base.device()));
  const schedule::Node& node = *node_of(result, "index");
  return node.kind == schedule::Node::Kind::position ? std::optional(window_of(node.layout, window.part))
                                                     : std::nullopt;
}

std::optional<Window> index_window(const Tensor& base, const Window& window, const Value& index) {
  const std::vector<Index> entries = Converter(index, base.device(), "index", "an index").index();
  if (has_arrays(entries)) return {};
  return window_of(indexed(layout_of(window), entries, "index"), window.part);
}

Tensor get_item(const Tensor& x, const Value& index) {
  return x.index(Converter(index, x.device(), "index", "an index").index());
}

void set_item(Tensor& base, const Window& window, const Value& index, const Value& value) {
  const Device device = base.device();
  std::vector<Index> entries = Converter(index, device, "index", "an index").index();
  const Argument given = Converter(value, device, "index", "the value").argument();
  require_whole(given, base.dtype(), "index");
  const bool is_basic = !has_arrays(entries);
  const Layout layout = is_basic ? indexed(layout_of(window), std::exchange(entries, {}), "index") : layout_of(window);
  if (window.part != Part::whole)
    return change_part(base, layout, window.part, [&](Tensor& x) { x.assign(entries, given); });
  if (!is_basic || !covers(layout, base)) return assign(base, layout, entries, given);
  // None of the old values is left, so the new ones can stay pending.
  base = copy_of(reshape(wrap(fitted(given, base, layout.shape)), base.shape()));
}

void update(Tensor& base, const Window& window, std::string_view function, const Value& value) {
  const Device device = base.device();
  const Converter given(value, device, function, "the value");
  const Layout layout = layout_of(window);
  if (function == "matmul") {
    const auto product = [&](const Tensor& x) { return as_replacement(x, matmul(x, given.tensor()), function); };
    const Value result = product(read_window(base, window));
    return set_item(base, window, ellipsis, result);
  }
  const auto row = std::ranges::find(ir::op_table, function, &ir::OpInfo::name);
  if (row == ir::op_table.end()) fail<ArgumentError>(function, "it is no operator");
  const auto op = static_cast<ir::Op>(row - ir::op_table.begin());
  const Argument other = given.argument();
  if (other.tensor() != nullptr) check_indices(*other.tensor());
  if (window.part != Part::whole)
    return change_part(base, layout, window.part, [&](Tensor& x) { wgx::update(x, op, other, function); });
  wgx::update(base, op, other, function, layout == Layout::dense(base.shape()) ? std::nullopt : std::optional(layout));
}

}  // namespace wgx::detail
