// Views of whole tensors.
#include "wgx/views.hpp"

#include "tensor/rules.hpp"

namespace wgx {
namespace {

Tensor select_axes(const NodePtr& node, const Shape& axes) {
  return wrap(prim::view(node, [&](const Layout& layout) { return layout.select(axes); }));
}

}  // namespace

Tensor reshape(const Tensor& x, const Shape& shape) {
  const NodePtr& node = node_of(x, "reshape");
  const Shape resolved = resolve_shape(shape, x.size(), "reshape");
  return resolved == node->shape ? x : wrap(prim::reshape(node, resolved));
}

Tensor permute_dims(const Tensor& x, const Axes& axes) {
  const NodePtr& node = node_of(x, "permute_dims");
  Shape order = resolve_axes(axes, node->shape.size(), "permute_dims");
  if (order.size() != node->shape.size()) {
    fail<ShapeError>("permute_dims", "axes {} are not an order of all the axes of shape {}", order, node->shape);
  }
  if (axes.all()) std::ranges::reverse(order);
  return select_axes(node, order);
}

Tensor Tensor::T() const { return permute_dims(*this); }

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  const NodePtr& node = node_of(x, "broadcast_to");
  check_shape(shape, "broadcast_to");
  if (!broadcasts_to(node->shape, shape))
    fail<ShapeError>("broadcast_to", "cannot broadcast shape {} to {}", node->shape, shape);
  return wrap(broadcast(node, shape));
}

Tensor expand_dims(const Tensor& x, const Axes& axes) {
  const Shape& before = node_of(x, "expand_dims")->shape;
  const std::size_t rank = before.size() + axes.list().size();
  if (rank > max_ndim) fail<LimitError>("expand_dims", "{} dimensions are over the limit of {}", rank, max_ndim);
  const ir::AxisSet added = axes.all() ? 0 : axis_set(axes, rank, "expand_dims");
  Shape shape;
  for (std::size_t axis = 0, old = 0; axis < rank; ++axis)
    shape.push_back(ir::has_axis(added, axis) ? 1 : before[old++]);
  return reshape(x, shape);
}

Tensor squeeze(const Tensor& x, const Axes& axes) {
  const NodePtr& node = node_of(x, "squeeze");
  const ir::AxisSet named = axis_set(axes, node->shape.size(), "squeeze");
  Shape kept;
  for (std::size_t axis = 0; axis < node->shape.size(); ++axis) {
    const bool dropped = ir::has_axis(named, axis) && (!axes.all() || node->shape[axis] == 1);
    if (dropped && node->shape[axis] != 1)
      fail<ShapeError>("squeeze", "axis {} of shape {} is not of size 1", axis, node->shape);
    if (!dropped) kept.push_back(static_cast<std::int64_t>(axis));
  }
  return select_axes(node, kept);
}

Tensor flip(const Tensor& x, const Axes& axes) {
  const NodePtr& node = node_of(x, "flip");
  const Shape flipped = resolve_axes(axes, node->shape.size(), "flip");
  return wrap(prim::view(node, [&](Layout layout) {
    for (const std::int64_t axis : flipped) layout.slice(axis, layout.shape[axis] - 1, layout.shape[axis], -1);
    return layout;
  }));
}

Tensor astype(const Tensor& x, DType dtype) { return wrap(as_dtype(node_of(x, "astype"), dtype)); }

}  // namespace wgx
