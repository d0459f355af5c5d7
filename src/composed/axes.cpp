// The functions of wgx/arrange.hpp that give views.
#include "composed/helpers.hpp"
#include "wgx/arrange.hpp"

namespace wgx {

Tensor swapaxes(const Tensor& x, int first, int second) {
  const int a = axis_in(x, first, "swapaxes");
  const int b = axis_in(x, second, "swapaxes");
  Shape order = resolve_axes({}, x.ndim(), "swapaxes");
  std::swap(order[a], order[b]);
  return permute_dims(x, std::vector(order.begin(), order.end()));
}

Tensor moveaxis(const Tensor& x, const Axes& source, const Axes& destination) {
  const std::size_t rank = node_of(x, "moveaxis")->shape.size();
  const Shape from = resolve_axes(source, rank, "moveaxis");
  const Shape to = resolve_axes(destination, rank, "moveaxis");
  if (from.size() != to.size()) fail<ShapeError>("moveaxis", "{} and {} must be as many different axes", from, to);
  std::vector<std::int64_t> order(rank, -1);
  for (std::size_t i = 0; i < from.size(); ++i) order[to[i]] = from[i];
  for (std::int64_t axis = 0; axis < x.ndim(); ++axis) {
    if (std::ranges::count(from, axis) == 0) *std::ranges::find(order, -1) = axis;
  }
  return permute_dims(x, order);
}

Tensor atleast_1d(const Tensor& x) { return x.ndim() >= 1 ? x : flat(x); }
Tensor atleast_2d(const Tensor& x) { return x.ndim() >= 2 ? x : expand_dims(atleast_1d(x), 0); }
Tensor atleast_3d(const Tensor& x) { return x.ndim() >= 3 ? x : expand_dims(atleast_2d(x), 2); }

Tensor diagonal(const Tensor& x, std::int64_t offset, int axis1, int axis2) {
  require_ndim(x, 2, max_ndim, "diagonal");
  const Shape both = resolve_axes({axis1, axis2}, x.ndim(), "diagonal");
  const std::int64_t shift = std::clamp(offset, -x.shape()[both[0]], x.shape()[both[1]]);
  return wrap(prim::view(node_of(x, "diagonal"), [&](const Layout& whole) {
    Layout layout;
    for (std::size_t axis = 0; axis < whole.rank(); ++axis) {
      if (std::ranges::count(both, axis) == 0) layout.add_axis(whole.shape[axis], whole.strides[axis]);
    }
    const std::int64_t row = std::max<std::int64_t>(-shift, 0);
    const std::int64_t column = std::max<std::int64_t>(shift, 0);
    layout.add_axis(std::min(whole.shape[both[0]] - row, whole.shape[both[1]] - column),
                    whole.strides[both[0]] + whole.strides[both[1]]);
    if (layout.count() > 0) layout.offset = row * whole.strides[both[0]] + column * whole.strides[both[1]];
    return layout;
  }));
}

Tensor rot90(const Tensor& x, std::int64_t k, const Axes& axes) {
  const Shape both = resolve_axes(axes, node_of(x, "rot90")->shape.size(), "rot90");
  if (both.size() != 2) fail<ShapeError>("rot90", "turns in the plane of two axes, and was given {}", both);
  Tensor turned = x;
  for (std::int64_t turn = 0; turn < (k % 4 + 4) % 4; ++turn)
    turned = swapaxes(flip(turned, both[1]), static_cast<int>(both[0]), static_cast<int>(both[1]));
  return turned;
}

Tensor sliding_window_view(const Tensor& x, const Shape& window, const Axes& axes) {
  constexpr std::string_view function = "sliding_window_view";
  const Shape named =
      axes.all() ? resolve_axes(axes, node_of(x, function)->shape.size(), function) : Shape(axes.list());
  if (named.size() != window.size())
    fail<ShapeError>(function, "the window {} does not suit the axes {}", window, named);
  return wrap(prim::view(node_of(x, function), [&](Layout layout) {
    for (std::size_t i = 0; i < named.size(); ++i) {
      const int axis = axis_in(x, named[i], function);
      if (window[i] < 0 || window[i] > layout.shape[axis])
        fail<ShapeError>(function, "the window {} does not fit in shape {}", window, x.shape());
      layout.shape[axis] -= window[i] - 1;
      layout.add_axis(window[i], layout.strides[axis]);
    }
    check_shape(layout.shape, function);
    return layout;
  }));
}

std::vector<Tensor> split(const Tensor& x, const std::vector<std::int64_t>& places, int axis) {
  const int cut = axis_in(x, axis, "split");
  std::vector<Tensor> parts;
  parts.reserve(places.size() + 1);
  std::int64_t start = 0;
  for (const std::int64_t end : places) parts.push_back(along(x, cut, Slice{std::exchange(start, end), end}));
  parts.push_back(along(x, cut, Slice{start}));
  return parts;
}

std::vector<Tensor> array_split(const Tensor& x, std::int64_t parts, int axis) {
  constexpr std::int64_t most = 1 << 20;
  const std::int64_t size = x.shape(axis_in(x, axis, "split"));
  if (parts < 1) fail<ArgumentError>("split", "there must be at least 1 part, not {}", parts);
  if (parts > most) fail<LimitError>("split", "{} parts are over the limit of {}", parts, most);
  std::vector<std::int64_t> places;
  for (std::int64_t i = 1; i < parts; ++i) places.push_back(i * (size / parts) + std::min(i, size % parts));
  return split(x, places, axis);
}

std::vector<Tensor> split(const Tensor& x, std::int64_t parts, int axis) {
  if (const std::int64_t size = x.shape(axis_in(x, axis, "split")); parts > 0 && size % parts != 0)
    fail<ShapeError>("split", "{} does not divide into {} equal parts; use array_split", size, parts);
  return array_split(x, parts, axis);
}

}  // namespace wgx
