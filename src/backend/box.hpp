// Operands that are walked together, and the orders of axes that make the walk fast on any device.
#pragma once

#include "backend/expression.hpp"
#include "ir/routines.hpp"

namespace wgx::backend {

// Operands of one shape, with the outputs last. Axes before `outer_rank` are the outer group; the rest, of which
// there is at least one, are the inner group. Kernels vectorise along the inner group.
struct Box {
  std::vector<Operand> operands;
  std::size_t outer_rank = 0;

  [[nodiscard]] const Shape& shape() const { return operands.back().layout.shape; }
  [[nodiscard]] std::size_t rank() const { return shape().size(); }
  [[nodiscard]] std::int64_t outer_count() const;
  [[nodiscard]] std::int64_t inner_count() const;

  // Puts the listed axes in the two groups, drops those of size 1, and merges neighbours where every operand allows.
  void arrange(const Shape& outer, const Shape& inner);
};

// The axes from the sparsest to the densest, in the operand that reads the most memory.
Shape memory_order(const Expression& expression);

// Everything in the inner group, in the output's order.
Box elementwise_box(const Expression& expression, std::span<const Operand> outputs);
inline Box elementwise_box(const Expression& expression, const Operand& out) {
  return elementwise_box(expression, {&out, 1});
}

// The axis along which an operand is dense, if that is not the last and both are long: the operand is transposed,
// and a walk in tiles pays.
std::optional<std::size_t> transposed_axis(const Operand& operand);

// The same, for a routine that writes elsewhere. In the output's place are the elements' row-major numbers.
Box sequence_box(const Expression& expression);

// As sequence_box, for a routine that takes the elements in any order.
Box unordered_box(const Expression& expression);

struct ReductionBox {
  // The expression's operands; then, for argmin and argmax, the position among the reduced elements; then the output,
  // whose stride along reduced axes is 0.
  Box box;
  // Whether the reduced axes are the inner group, as they are when they lie densest in memory.
  bool along_rows = true;

  [[nodiscard]] std::int64_t kept_count() const { return along_rows ? box.outer_count() : box.inner_count(); }
  [[nodiscard]] std::int64_t reduced_count() const { return along_rows ? box.inner_count() : box.outer_count(); }
  [[nodiscard]] bool is_reduced(std::size_t axis) const { return (axis >= box.outer_rank) == along_rows; }
};

// `out` is dense. For argmin and argmax, reduced axes stay in row-major order. `others` follow the input's operands,
// and have no say in the order.
ReductionBox reduction_box(ir::Reduction reduction, const Expression& input, ir::AxisSet axes, const Operand& out,
                           std::span<const Operand> others = {});

}  // namespace wgx::backend
