#include "backend/matrices.hpp"

#include <utility>

namespace wgx::backend {
namespace {

Operand transposed(Operand operand) {
  Layout& layout = operand.layout;
  std::swap(layout.shape[layout.rank() - 2], layout.shape[layout.rank() - 1]);
  std::swap(layout.strides[layout.rank() - 2], layout.strides[layout.rank() - 1]);
  return operand;
}

}  // namespace

Operand widened_copy(Backend& backend, Operand side, std::shared_ptr<Storage>& storage) {
  const Shape shape = side.layout.shape;
  for (std::size_t axis = 0; axis + 2 < shape.size(); ++axis) {
    if (side.layout.strides[axis] == 0) side.layout.shape[axis] = 1;
  }
  side = dense_copy(backend, side, widened(side.dtype), storage);
  side.layout = side.layout.broadcast(shape);
  return side;
}

Operand with_axis(Operand operand, std::size_t axis, std::int64_t size) {
  Layout layout{.offset = operand.layout.offset};
  for (std::size_t i = 0; i <= operand.layout.rank(); ++i) {
    if (i == axis) layout.add_axis(size, 0);
    if (i < operand.layout.rank()) layout.add_axis(operand.layout.shape[i], operand.layout.strides[i]);
  }
  operand.layout = layout;
  return operand;
}

Operand without_axis(Operand operand, std::size_t axis) {
  Shape others;
  for (std::size_t i = 0; i < operand.layout.rank(); ++i) {
    if (i != axis) others.push_back(static_cast<std::int64_t>(i));
  }
  operand.layout = operand.layout.select(others);
  return operand;
}

std::array<Operand, 2> Matrices::spread() const {
  return {with_axis(a, batch_rank() + 1, n()), with_axis(transposed(b), batch_rank(), m())};
}

Matrices Matrices::from_spread(const Operand& a, const Operand& b) {
  const std::size_t m_axis = a.layout.rank() - 3;
  return {without_axis(a, m_axis + 1), transposed(without_axis(b, m_axis))};
}

void Matrices::sum_terms(Backend& backend, const Storage& product) const {
  const Expression all = terms();
  const std::size_t k_axis = all.shape.size() - 1;
  // Whole inner axes, and a stretch of the one outside them, as many as one reduction takes.
  std::size_t axis = k_axis - 1;
  std::int64_t inner = k();
  for (; axis > 0 && inner * all.shape[axis] <= max_elements; --axis) inner *= all.shape[axis];
  const Shape outer = std::span(all.shape.begin(), axis + 1);
  for (std::int64_t done = 0, count = 0; done < element_count(outer); done += count) {
    count = std::min(max_elements / inner, outer.back() - done % outer.back());
    Expression part = all;
    for (std::int64_t rest = done, i = static_cast<std::int64_t>(axis); i >= 0; rest /= outer[i--]) {
      part.shape[i] = std::cmp_equal(i, axis) ? count : 1;
      for (Operand& operand : part.operands) operand.layout.slice(i, rest % outer[i], part.shape[i]);
    }
    Operand out = Operand::dense(product, product_dtype(), std::span(part.shape.begin(), k_axis));
    out.layout.offset = done * (inner / k());
    backend.run(ir::Reduce{ir::Reduction::sum, 1U << k_axis}, {part, {}, {&out, 1}});
  }
}

Expression Matrices::terms() const {
  const auto [left, right] = spread();
  return Expression::of(ir::Op::multiply, product_dtype(), left, right);
}

}  // namespace wgx::backend
