#include "wgx/mask.hpp"

#include <cmath>

#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/make.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

Tensor fill_value(const schedule::Node& x, const Argument& value) {
  constexpr std::string_view function = "masked_fill";
  require_whole(value, x.dtype, function);
  if (const Scalar* number = value.number())
    return wrap(prim::fill(x.backend, x.dtype, {}, value_as(*number, x.dtype, function)));
  const NodePtr& node = node_of(*value.tensor(), function);
  if (!broadcasts_to(node->shape, x.shape))
    fail<ShapeError>(function, "a value of shape {} does not broadcast to shape {}", node->shape, x.shape);
  if (!is_complex(x.dtype)) require_real(node->dtype, function);
  return wrap(as_dtype(node, x.dtype));
}

Tensor selected(const NodePtr& x, const NodePtr& mask, const Shape& shape) {
  if (element_count(shape) == 0) return wrap(prim::fill(x->backend, x->dtype, {0}, 0));
  return wrap(bind_one(ir::Select{}, {as_dtype(broadcast(mask, shape), bool_), broadcast(x, shape)}));
}

}  // namespace

Tensor masked_fill(const Tensor& x, const Tensor& mask, const Argument& value) {
  const schedule::Node& node = *node_of(x, "masked_fill");
  const Shape& shape = node_of(mask, "masked_fill")->shape;
  if (!broadcasts_to(shape, node.shape))
    fail<ShapeError>("masked_fill", "a mask of shape {} does not broadcast to shape {}", shape, node.shape);
  return apply_to(ir::Op::where, "masked_fill", mask, fill_value(node, value), x);
}

Tensor masked_select(const Tensor& x, const Tensor& mask) {
  refuse_inside_map("masked_select");
  const NodePtr& values = node_of(x, "masked_select");
  const NodePtr& flags = node_of(mask, "masked_select");
  require_same_device(*values, *flags, "masked_select");
  return selected(values, flags, broadcast_shapes(values->shape, flags->shape, "masked_select"));
}

std::vector<Tensor> nonzero(const Tensor& x) {
  refuse_inside_map("nonzero");
  const NodePtr& node = node_of(x, "nonzero");
  if (node->shape.empty()) fail<ShapeError>("nonzero", "a 0-d tensor has no axis to give indices for");
  const Layout layout = Layout::dense(node->shape);
  const Tensor numbers = selected(as_dtype(prim::positions(node->backend, layout), int32), node, node->shape);
  std::vector<Tensor> indices;
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    const Tensor steps = axis + 1 == layout.rank() ? numbers : floor_divide(numbers, layout.strides[axis]);
    indices.push_back(astype(axis == 0 ? steps : steps % layout.shape[axis], default_integer()));
  }
  return indices;
}

}  // namespace wgx
