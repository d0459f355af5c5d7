#include "backend/expression.hpp"

namespace wgx::backend {

Expression Expression::of(const Operand& operand) {
  Expression result{.shape = operand.layout.shape, .operands = {operand}};
  result.program.operand(0, operand.dtype);
  return result;
}

Expression Expression::of(ir::Op op, DType dtype, const Operand& a, const Operand& b) {
  Expression result{.shape = a.layout.shape, .operands = {a, b}};
  const std::array values{result.program.operand(0, a.dtype), result.program.operand(1, b.dtype)};
  result.program.apply(op, dtype, values);
  return result;
}

Expression Expression::paired(const Expression& first, const Expression& second) {
  Expression both = first;
  const std::array values{static_cast<ir::Value>(first.program.steps().size() - 1),
                          both.program.append(second.program, first.operands.size(), first.scalars.size())};
  both.program.apply(ir::Op::paired, ir::dtype_of(second.program.result_lane()), values);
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

Expression Expression::argument(std::size_t number) const {
  std::vector<std::size_t> used;
  Expression result{program.giving(program.steps().back().arguments[number], used), shape, {}, scalars};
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

std::string_view name(Reduction reduction) {
  return std::array{"sum", "prod", "min", "max", "argmin", "argmax"}[static_cast<std::size_t>(reduction)];
}

}  // namespace wgx::backend
