// A flat list of elementwise steps over numbered operands and scalars, with one output or several. It holds no size and
// no constant, so one compiled kernel serves every tensor of its structure.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/op.hpp"

namespace wgx::ir {

// The number of the step that gives a value.
using Value = std::uint16_t;

struct Step {
  enum class Kind : std::uint8_t {
    operand,  // The element of operand `number`.
    load,     // The same, as many entries further on as its argument says: see backend::Lookup.
    scalar,   // The scalars' word `number`, and in a 64-bit lane the next too.
    op,
    output,  // Its argument is a result. These are the last steps.
  };

  Kind kind{};
  Op op{};
  Lane lane{};
  Lane argument_lane{};  // That of the last argument.
  std::uint16_t number = 0;
  std::uint16_t arity = 0;
  std::array<Value, max_arity> arguments{};

  [[nodiscard]] std::span<const Value> inputs() const { return {arguments.data(), arity}; }
  [[nodiscard]] bool reads_operand() const { return kind == Kind::operand || kind == Kind::load; }

  friend bool operator==(const Step&, const Step&) = default;
};

// Each operand is read by one step, in the order of their numbers.
class Program {
 public:
  Value operand(std::size_t number, DType dtype);
  Value load(std::size_t number, DType dtype, Value index);
  Value scalar(std::size_t number, DType dtype);
  // Adds the op, and the rounding or wrapping that its dtype needs.
  Value apply(Op op, DType dtype, std::span<const Value> arguments);
  Value apply(Op op, DType dtype, std::initializer_list<Value> arguments) {
    return apply(op, dtype, std::span(arguments));
  }
  // Gives `value` itself where the cast changes no bit.
  Value cast(Value value, DType from, DType to);
  // After this, only other outputs can be added.
  void output(Value value);
  // Takes the last output away, and gives its value.
  Value reopen();
  // Adds the steps and the outputs of another, whose operands and scalars then count from these numbers.
  void append(const Program& other, std::size_t first_operand, std::size_t first_scalar);
  // Adds a step of another program, whose numbers have been made this one's, unless it has an equal one.
  Value share(const Step& step);
  // Turns a load into a plain operand.
  void forget_index(Value load);
  void clear() { steps_.clear(); }

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] std::span<const Step> outputs() const;
  // That of the last output.
  [[nodiscard]] Lane result_lane() const { return steps_.back().lane; }
  // For each step, whether these values depend on it.
  [[nodiscard]] std::vector<bool> needed_by(std::span<const Value> values) const;
  // Only the steps that `result` needs, with that as its output. `operands` gets the old number of each that is left.
  [[nodiscard]] Program giving(Value result, std::vector<std::size_t>& operands) const;
  [[nodiscard]] int cost() const;
  // Equal for equal programs.
  [[nodiscard]] std::string_view bytes() const;
  // For a profile: "sum(multiply, add, tanh)".
  [[nodiscard]] std::string title(std::string_view kernel) const;
  // A line for each step.
  [[nodiscard]] std::string listing() const;

 private:
  Value push(Step step, std::span<const Value> arguments = {});

  std::vector<Step> steps_;
};

}  // namespace wgx::ir
