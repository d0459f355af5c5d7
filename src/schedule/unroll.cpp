#include "schedule/unroll.hpp"

#include "schedule/schedule.hpp"

namespace wgx::schedule {
namespace {

using ir::Op;
using ir::Reduction;

bool suits(std::int64_t terms, std::int64_t results) { return terms <= 4 && results >= 256; }

NodePtr widened_view(const NodePtr& node, const Layout& layout) {
  const NodePtr picked = view(node, layout);
  return node->dtype == widened(node->dtype) ? picked : cast(picked, widened(node->dtype));
}

NodePtr combined(Op op, const NodePtr& a, const NodePtr& b) { return apply(op, a->dtype, std::array<Input, 2>{a, b}); }

}  // namespace

NodePtr unrolled(const ir::Reduce& reduce, const NodePtr& input) {
  const Layout all = Layout::dense(input->shape);
  Layout kept;
  Layout reduced;
  for (std::size_t axis = 0; axis < all.rank(); ++axis)
    (ir::has_axis(reduce.axes, axis) ? reduced : kept).add_axis(all.shape[axis], all.strides[axis]);
  // A product's kernel keeps the exponent apart.
  if (reduced.count() < 2 || !suits(reduced.count(), kept.count()) || reduce.reduction == Reduction::prod ||
      gives_position(reduce.reduction))
    return nullptr;

  const Op op = reduce.reduction == Reduction::sum   ? Op::add
                : reduce.reduction == Reduction::min ? Op::minimum
                                                     : Op::maximum;
  NodePtr total = op == Op::add ? scalar(input->backend, {widened(input->dtype), kept.shape, 0}) : nullptr;
  for (std::int64_t i = 0; i < reduced.count(); ++i) {
    kept.offset = compose({.offset = i}, reduced).value_or(Layout()).offset;
    const NodePtr term = widened_view(input, kept);
    total = total ? combined(op, total, term) : term;
  }
  const std::scoped_lock lock(input->backend->runtime().mutex);
  total->has_short_reduction = total->kind == Node::Kind::op;
  return total;
}

NodePtr unrolled_product(const ir::Type& type, const NodePtr& a, const NodePtr& b) {
  const std::size_t rows = type.shape.size() - 2;
  const std::size_t columns = rows + 1;
  const std::int64_t terms = a->shape[columns];
  const bool is_thin = std::min(type.shape[rows], type.shape[columns]) <= 8;
  if (!is_thin || !suits(terms, element_count(type.shape)) || !a->backend->unrolls_thin_products()) return nullptr;

  const auto factor = [&](const NodePtr& side, std::size_t axis, std::int64_t term) {
    Layout layout = Layout::dense(side->shape);
    layout.slice(axis, term, 1);
    return widened_view(side, layout.broadcast(type.shape));
  };
  NodePtr total = scalar(a->backend, {type.dtype, type.shape, 0});
  for (std::int64_t term = 0; term < terms; ++term)
    total = combined(Op::add, total, combined(Op::multiply, factor(a, columns, term), factor(b, rows, term)));
  return total;
}

}  // namespace wgx::schedule
