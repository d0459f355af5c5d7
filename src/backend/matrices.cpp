#include "backend/matrices.hpp"

namespace wgx::backend {
namespace {

Operand transposed(Operand operand) {
  Layout& layout = operand.layout;
  std::swap(layout.shape[layout.rank() - 2], layout.shape[layout.rank() - 1]);
  std::swap(layout.strides[layout.rank() - 2], layout.strides[layout.rank() - 1]);
  return operand;
}

}  // namespace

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
  Shape shape = a.layout.shape;
  shape[shape.size() - 1] = n();
  const Operand out = Operand::dense(product, product_dtype(), shape);
  backend.run(ir::Reduce{ir::Reduction::sum, 1U << shape.size()}, {terms(), {}, {&out, 1}});
}

Expression Matrices::terms() const {
  const auto [left, right] = spread();
  return Expression::of(ir::Op::multiply, product_dtype(), left, right);
}

}  // namespace wgx::backend
