#include "backend/expression.hpp"

namespace wgx::backend {

ir::Value Expression::read(const Operand& operand) {
  operands.push_back(operand);
  return program.operand(operands.size() - 1, operand.dtype);
}

ir::Value Expression::load(const Operand& table, ir::Value index) {
  operands.push_back(table);
  return program.load(operands.size() - 1, table.dtype, index);
}

ir::Value Expression::constant(std::uint64_t bits, DType dtype) {
  const std::size_t number = scalars.size();
  for (int word = 0; word < words_in(lane_of(dtype)); ++word) scalars.push_back(bits >> (32 * word));
  return program.scalar(number, dtype);
}

Expression Expression::of(const Operand& operand) {
  Expression result{.shape = operand.layout.shape};
  result.program.output(result.read(operand));
  return result;
}

Expression Expression::of(ir::Op op, DType dtype, const Operand& a, const Operand& b) {
  Expression result{.shape = a.layout.shape};
  result.program.output(result.program.apply(op, dtype, {result.read(a), result.read(b)}));
  return result;
}

Expression Expression::joined(const Expression& first, const Expression& second) {
  Expression both = first;
  both.program.append(second.program, first.operands.size(), first.scalars.size());
  both.operands.insert(both.operands.end(), second.operands.begin(), second.operands.end());
  both.scalars.insert(both.scalars.end(), second.scalars.begin(), second.scalars.end());
  return both;
}

std::optional<Expression> Expression::reshaped(const Shape& to) const {
  Expression result = *this;
  result.shape = to;
  for (Operand& operand : result.operands) {
    const std::optional<Layout> layout = operand.layout.reshape(to);
    if (!layout) return {};
    operand.layout = *layout;
  }
  return result;
}

Expression Expression::giving(ir::Value value) const {
  std::vector<std::size_t> used;
  Expression result{program.giving(value, used), shape, {}, scalars, report};
  for (const std::size_t operand : used) result.operands.push_back(operands[operand]);
  return result;
}

Expression Expression::reading_product_from(const Storage& storage) const {
  Expression result = *this;
  for (Operand& operand : result.operands) {
    if (operand.source == Operand::Source::product) operand = Operand::dense(storage, operand.dtype, shape);
  }
  return result;
}

}  // namespace wgx::backend
