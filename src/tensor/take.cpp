#include "wgx/take.hpp"

#include "tensor/index.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

struct Indexing {
  std::string_view function;  // A literal.
  std::size_t axis;
  bool wraps = true;  // Whether negative indices count from the end.
  std::size_t named_axis = axis;

  [[nodiscard]] ir::Gather gather(const Shape& follows) const { return {axis, follows, wraps, function, named_axis}; }
};

// Kernels take indices of 32 bits. Larger ones saturate, and so stay out of range.
NodePtr checked_indices(const schedule::Node& x, const Tensor& indices, const Indexing& indexing) {
  const NodePtr& node = node_of(indices, indexing.function);
  require_same_device(x, *node, indexing.function);
  if (indices.size() == 0) return node;
  if (!is_integer(node->dtype)) {
    fail<DTypeError>(indexing.function, "indices are integers, and these are {}; cast them with astype", node->dtype);
  }
  if (x.shape[indexing.axis] == 0)
    fail<IndexError>(indexing.function, "no index is in range for axis {} of size 0", indexing.named_axis);
  return itemsize(node->dtype) < 8 ? node
                                   : as_dtype(node_of(clip(indices, INT32_MIN, INT32_MAX), indexing.function), int32);
}

// `outer` with the axes of `inner` in place of one of its own.
Layout spliced(const Layout& outer, std::size_t axis, const Layout& inner) {
  Layout result{.offset = outer.offset + inner.offset};
  for (std::size_t i = 0; i < outer.rank(); ++i) {
    if (i != axis) result.add_axis(outer.shape[i], outer.strides[i]);
    for (std::size_t k = 0; i == axis && k < inner.rank(); ++k) result.add_axis(inner.shape[k], inner.strides[k]);
  }
  return result;
}

Layout constant(const Shape& shape) { return Layout().broadcast(shape); }

Shape taken_shape(const Shape& x, const Shape& indices, const Indexing& indexing) {
  if (const std::size_t rank = x.size() + indices.size() - 1; rank > max_ndim) {
    fail<LimitError>(indexing.function, "{} dimensions are over the limit of {}", rank, max_ndim);
  }
  const Shape shape = spliced(constant(x), indexing.axis, constant(indices)).shape;
  check_shape(shape, indexing.function);
  return shape;
}

Tensor taken(const NodePtr& x, const Tensor& indices, const Indexing& indexing) {
  const NodePtr given = checked_indices(*x, indices, indexing);
  const Shape shape = taken_shape(x->shape, given->shape, indexing);
  if (element_count(shape) == 0) return wrap(prim::fill(x->backend, x->dtype, shape, 0));
  const NodePtr spread =
      prim::view(given, [&](const Layout& layout) { return spliced(constant(x->shape), indexing.axis, layout); });
  Shape follows;
  for (std::size_t axis = 0; axis < x->shape.size(); ++axis) {
    if (axis != indexing.axis) follows.push_back(static_cast<std::int64_t>(axis));
    for (std::size_t i = 0; axis == indexing.axis && i < given->shape.size(); ++i) follows.push_back(-1);
  }
  return wrap(bind_one(indexing.gather(follows), {x, spread}));
}

NodePtr flattened_unless(bool has_axis, const NodePtr& x) {
  return has_axis ? x : prim::reshape(x, {element_count(x->shape)});
}

// The values in the lane of `x`, and of that shape.
NodePtr addends(const schedule::Node& x, const Argument& values, const Shape& shape) {
  constexpr std::string_view function = "scatter_add";
  const Scalar* number = values.number();
  const NodePtr node = number != nullptr ? nullptr : node_of(*values.tensor(), function);
  const DType dtype = number != nullptr ? promote(x.dtype, *number) : promote(x.dtype, node->dtype);
  if (!can_replace(x.dtype, dtype)) {
    fail<DTypeError>(function, "cannot add {} to a tensor of {}; cast one with astype", dtype, x.dtype);
  }
  const DType lane = widened(x.dtype);
  if (number != nullptr) return prim::fill(x.backend, lane, shape, value_as(*number, x.dtype, function));
  require_same_device(x, *node, function);
  if (!broadcasts_to(node->shape, shape))
    fail<ShapeError>(function, "values of shape {} do not broadcast to a selection of shape {}", node->shape, shape);
  return as_dtype(broadcast(node, shape), lane);
}

}  // namespace

Tensor take_on_axis(const Tensor& vector, const Tensor& indices, std::string_view function, std::size_t axis) {
  return taken(node_of(vector, function), indices, {function, 0, true, axis});
}

Tensor checked_below(const Tensor& values, std::int64_t end, std::string_view function) {
  return taken(prim::positions(node_of(values, function)->backend, Layout::dense({end})), values, {function, 0, false});
}

Tensor embedding(const Tensor& table, const Tensor& indices) {
  const NodePtr& node = node_of(table, "embedding");
  if (node->shape.size() != 2) fail<ShapeError>("embedding", "the table must be 2-d, and has shape {}", node->shape);
  return taken(node, indices, {"embedding", 0, false});
}

Tensor take(const Tensor& x, const Tensor& indices, std::optional<int> axis) {
  const NodePtr node = flattened_unless(axis.has_value(), node_of(x, "take"));
  return taken(node, indices, {"take", resolve_axis(axis.value_or(0), node->shape.size(), "take")});
}

Tensor take_along_axis(const Tensor& x, const Tensor& indices, std::optional<int> axis) {
  constexpr std::string_view function = "take_along_axis";
  const NodePtr node = flattened_unless(axis.has_value(), node_of(x, function));
  const Indexing indexing{function, resolve_axis(axis.value_or(0), node->shape.size(), function)};
  const NodePtr given = checked_indices(*node, indices, indexing);
  Shape shape = given->shape;
  bool suits = shape.size() == node->shape.size();
  for (std::size_t i = 0; suits && i < shape.size(); ++i) {
    if (i == indexing.axis || node->shape[i] == 1) continue;
    suits = shape[i] == 1 || shape[i] == node->shape[i];
    shape[i] = node->shape[i];
  }
  if (!suits) {
    fail<ShapeError>(
        function,
        "indices of shape {} do not suit shape {}: they need as many axes, and all but axis {} must broadcast",
        given->shape, node->shape, indexing.axis);
  }
  check_shape(shape, function);
  if (element_count(shape) == 0) return wrap(prim::fill(node->backend, node->dtype, shape, 0));
  Shape follows;
  for (std::size_t i = 0; i < shape.size(); ++i)
    follows.push_back(i == indexing.axis || node->shape[i] == 1 ? -1 : std::ssize(follows));
  return wrap(bind_one(indexing.gather(follows), {node, broadcast(given, shape)}));
}

Tensor scatter_add(Tensor x, const Tensor& indices, const Argument& values, int axis) {
  constexpr std::string_view function = "scatter_add";
  const Shape whole = node_of(x, function)->shape;
  const DType dtype = x.dtype();
  const Indexing indexing{function, resolve_axis(axis, whole.size(), function)};
  const NodePtr given = checked_indices(*node_of(x, function), indices, indexing);
  const NodePtr added = addends(*node_of(x, function), values, taken_shape(whole, given->shape, indexing));
  if (element_count(added->shape) == 0) return x;

  // Looking the indices up among their own numbers checks them, and counts the negative ones from the end.
  const NodePtr numbers = prim::positions(given->backend, Layout::dense({whole[indexing.axis]}));
  const NodePtr places = bind_one(
      ir::Gather{0, std::vector<int>(given->shape.size(), -1), true, function, indexing.axis}, {numbers, given});
  const NodePtr rows = prim::reshape(added, {element_count(std::span(whole.begin(), indexing.axis)), indices.size(),
                                             Layout::dense(whole).strides[indexing.axis]});
  x = astype(x, added->dtype);
  return astype(wrap(bind_one(ir::Scatter{}, {rows, places, node_of(x, function)})), dtype);
}

}  // namespace wgx
