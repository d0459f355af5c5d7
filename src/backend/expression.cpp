#include "backend/expression.hpp"

namespace wgx::backend {

Expression Expression::of(const Operand& operand) {
  Expression result{.shape = operand.layout.shape, .operands = {operand}};
  result.program.operand(0, operand.dtype);
  return result;
}

Expression Expression::of(expr::Op op, DType dtype, const Operand& a, const Operand& b) {
  Expression result{.shape = a.layout.shape, .operands = {a, b}};
  const std::array values{result.program.operand(0, a.dtype), result.program.operand(1, b.dtype)};
  result.program.apply(op, dtype, values);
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
