// A flat list of elementwise ops over numbered operands and scalars. It holds no size and no constant, so one
// compiled kernel serves every tensor of its structure.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/op.hpp"

namespace wgx::ir {

// The number of the step that gives a value.
using Value = std::uint16_t;

struct Step {
  enum class Kind : std::uint8_t { operand, scalar, op };

  Kind kind;
  Op op;
  Lane lane;
  Lane argument_lane;                      // That of the op's last argument.
  std::array<Value, max_arity> arguments;  // Earlier values; or first the number of the operand or scalar.
};

class Program {
 public:
  Value operand(std::size_t number, DType dtype);
  Value scalar(std::size_t number, DType dtype);
  // Adds the op, and the rounding or wrapping that its dtype needs.
  Value apply(Op op, DType dtype, std::span<const Value> arguments);
  // Gives `value` itself where the cast changes no bit.
  Value cast(Value value, DType from, DType to);
  // Adds the steps of another, whose operands and scalars then count from these numbers. Gives its result.
  Value append(const Program& other, std::size_t first_operand, std::size_t first_scalar);
  void clear() { steps_.clear(); }

  // The last step gives the result.
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] Lane result_lane() const { return steps_.back().lane; }
  // Only the steps that `result` needs. `operands` gets the old number of each operand that is left.
  [[nodiscard]] Program giving(Value result, std::vector<std::size_t>& operands) const;
  [[nodiscard]] int cost() const;
  // Equal for equal programs.
  [[nodiscard]] std::string_view bytes() const;
  // For a profile: "sum(multiply, add, tanh)".
  [[nodiscard]] std::string title(std::string_view kernel) const;
  // A line for each step.
  [[nodiscard]] std::string listing() const;

 private:
  Value push(Op op, DType dtype, std::span<const Value> arguments);
  Value push(const Step& step);

  std::vector<Step> steps_;
};

std::string_view name(Lane lane);

}  // namespace wgx::ir
