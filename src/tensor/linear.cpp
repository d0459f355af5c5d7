#include "wgx/linear.hpp"

#include "tensor/rules.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

Shape leading(const Shape& shape, std::size_t dropped) {
  return std::span(shape.begin(), shape.size() - std::min(dropped, shape.size()));
}

Shape followed_by(Shape shape, std::int64_t rows, std::int64_t columns) {
  shape.push_back(rows);
  shape.push_back(columns);
  return shape;
}

// Whether strides can give data this shape.
bool can_view_as(const NodePtr& data, const Shape& shape) { return data->layout.reshape(shape).has_value(); }

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) {
  const schedule::Node& left = *node_of(a, "matmul");
  const schedule::Node& right = *node_of(b, "matmul");
  require_same_device(left, right, "matmul");
  const auto refuse = [&](const std::string& why) {
    fail<ShapeError>("matmul", "cannot multiply shapes {} and {}: {}", left.shape, right.shape, why);
  };
  if (left.shape.empty() || right.shape.empty()) refuse("a 0-d tensor is no matrix or vector");
  const std::int64_t m = a.ndim() > 1 ? a.shape(-2) : 1;
  const std::int64_t k = a.shape(-1);
  const std::int64_t n = b.ndim() > 1 ? b.shape(-1) : 1;
  if (const std::int64_t inner = b.shape(b.ndim() > 1 ? -2 : -1); inner != k)
    refuse(text("inner sizes {} and {} differ", k, inner));
  Shape batch;
  try {
    batch = broadcast_shapes(leading(left.shape, 2), leading(right.shape, 2), "matmul");
  } catch (const ShapeError&) {
    refuse("their batch sizes do not broadcast");
  }
  const DType dtype = promote(left.dtype, right.dtype, "matmul");
  if (dtype < int32)
    fail<DTypeError>("matmul", "takes floats and 32-bit integers, and was given {}; cast with astype", dtype);

  Shape shape = batch;
  if (a.ndim() > 1) shape.push_back(m);
  if (b.ndim() > 1) shape.push_back(n);
  check_shape(shape, "matmul");
  if (element_count(shape) == 0 || k == 0) return wrap(schedule::scalar(left.backend, dtype, shape, 0));

  // Each side is computed at its own size, before it is repeated for the batch.
  const auto prepared = [&](const Tensor& x, std::int64_t rows, std::int64_t columns) {
    const NodePtr data = as_dtype(node_of(x, "matmul"), dtype);
    schedule::compute(data);
    return broadcast(schedule::reshape(data, followed_by(leading(data->shape, 2), rows, columns)),
                     followed_by(batch, rows, columns));
  };
  NodePtr lhs = prepared(a, m, k);
  NodePtr rhs = prepared(b, k, n);
  const std::int64_t batches = element_count(batch);
  if (b.size() == k * n && can_view_as(lhs, {batches * m, k})) {
    // One matrix on the right: the batch is just more rows.
    lhs = schedule::reshape(lhs, {batches * m, k});
    rhs =
        schedule::view(rhs, [](const Layout& layout) { return layout.select({layout.rank() - 2, layout.rank() - 1}); });
  } else if (batch.size() + 3 > max_ndim || (can_view_as(lhs, {batches, m, k}) && can_view_as(rhs, {batches, k, n}))) {
    lhs = schedule::reshape(lhs, {batches, m, k});
    rhs = schedule::reshape(rhs, {batches, k, n});
  }
  return astype(reshape(wrap(schedule::product(lhs, rhs)), shape), dtype);
}

}  // namespace wgx
