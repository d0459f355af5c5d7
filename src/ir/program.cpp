#include "ir/program.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/strings.hpp"

namespace wgx::ir {

using Kind = Step::Kind;

Value Program::push(Step step, std::span<const Value> arguments) {
  for (const Value argument : arguments) {
    step.arguments[step.arity++] = argument;
    step.argument_lane = steps_[argument].lane;
  }
  steps_.push_back(step);
  return static_cast<Value>(steps_.size() - 1);
}

Value Program::operand(std::size_t number, DType dtype) {
  return push({.kind = Kind::operand, .lane = lane_of(dtype), .number = static_cast<std::uint16_t>(number)});
}

Value Program::load(std::size_t number, DType dtype, Value index) {
  return push({.kind = Kind::load, .lane = lane_of(dtype), .number = static_cast<std::uint16_t>(number)}, {&index, 1});
}

Value Program::scalar(std::size_t number, DType dtype) {
  return push({.kind = Kind::scalar, .lane = lane_of(dtype), .number = static_cast<std::uint16_t>(number)});
}

Value Program::apply(Op op, DType dtype, std::span<const Value> arguments) {
  const Value value = push({Kind::op, op, lane_of(dtype)}, arguments);
  const Rule rule = info(op).rule;
  const bool exact = rule == Rule::comparison || rule == Rule::float_test || rule == Rule::logical || op == Op::where;
  return exact ? value : cast(value, widened(dtype), dtype);
}

Value Program::cast(Value value, DType from, DType to) {
  // No bit changes where the same lane gets more room.
  if (from == to || (lane_of(from) == lane_of(to) && itemsize(to) >= itemsize(from) && promoted(from, to) == to))
    return value;
  if (is_floating(to) && itemsize(to) < 4)
    value = from == float64 ? push({Kind::op, Op::to_odd, Lane::f32}, {&value, 1}) : cast(value, from, float32);
  return push({Kind::op, cast_to(to), lane_of(to)}, {&value, 1});
}

void Program::output(Value value) { push({.kind = Kind::output, .lane = steps_[value].lane}, {&value, 1}); }

Value Program::reopen() {
  const Value value = steps_.back().arguments[0];
  steps_.pop_back();
  return value;
}

void Program::append(const Program& other, std::size_t first_operand, std::size_t first_scalar) {
  const std::vector<Step> own(outputs().begin(), outputs().end());
  steps_.resize(steps_.size() - own.size());
  const std::size_t first_step = steps_.size();
  for (Step step : other.steps_) {
    if (step.reads_operand()) step.number += first_operand;
    if (step.kind == Kind::scalar) step.number += first_scalar;
    for (std::size_t k = 0; k < step.arity; ++k) step.arguments[k] += first_step;
    steps_.push_back(step);
  }
  steps_.insert(steps_.end() - std::ssize(other.outputs()), own.begin(), own.end());
}

Value Program::share(const Step& step) {
  const auto found = std::ranges::find(steps_, step);
  return found != steps_.end() ? static_cast<Value>(found - steps_.begin()) : push(step);
}

void Program::forget_index(Value load) {
  steps_[load] = {.kind = Kind::operand, .lane = steps_[load].lane, .number = steps_[load].number};
}

std::span<const Step> Program::outputs() const {
  std::size_t first = steps_.size();
  while (first > 0 && steps_[first - 1].kind == Kind::output) --first;
  return std::span(steps_).subspan(first);
}

std::vector<bool> Program::needed_by(std::span<const Value> values) const {
  std::vector<bool> needed(steps_.size());
  for (const Value value : values) needed[value] = true;
  for (std::size_t i = steps_.size(); i-- > 0;) {
    for (const Value argument : steps_[i].inputs()) needed[argument] = needed[argument] || needed[i];
  }
  return needed;
}

Program Program::giving(Value result, std::vector<std::size_t>& operands) const {
  const std::vector<bool> needed = needed_by({&result, 1});
  Program part;
  std::vector<Value> renumbered(result + 1);
  for (std::size_t i = 0; i <= result; ++i) {
    if (!needed[i]) continue;
    Step step = steps_[i];
    for (std::size_t k = 0; k < step.arity; ++k) step.arguments[k] = renumbered[step.arguments[k]];
    if (step.reads_operand())
      operands.push_back(std::exchange(step.number, static_cast<std::uint16_t>(operands.size())));
    renumbered[i] = part.push(step);
  }
  part.output(renumbered[result]);
  return part;
}

int Program::cost() const {
  int total = 0;
  for (const Step& step : steps_) {
    const int cost = step.kind == Kind::op ? info(step.op).cost : 0;
    total += cost > 3 && is_long(step.argument_lane) ? 3 * cost : cost;
  }
  return total;
}

std::string_view Program::bytes() const {
  static_assert(std::has_unique_object_representations_v<Step>);
  return {reinterpret_cast<const char*>(steps_.data()), steps_.size() * sizeof(Step)};
}

std::string Program::title(std::string_view kernel) const {
  std::vector<std::string> names;
  for (const Step& step : steps_) {
    if (step.kind == Kind::op && std::ranges::count(names, info(step.op).name) == 0) {
      names.emplace_back(info(step.op).name);
    }
  }
  return names.empty() ? std::string(kernel) : text("{}({})", kernel, join(names));
}

std::string Program::listing() const {
  std::string result;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const Step& step = steps_[i];
    std::vector<std::string> arguments;
    arguments.reserve(step.arity);
    for (const Value argument : step.inputs()) arguments.push_back(text("v{}", argument));
    if (step.kind != Kind::output) result += text("v{}: {} = ", i, name(step.lane));
    switch (step.kind) {
      case Kind::operand: result += text("operand {}\n", step.number); break;
      case Kind::load: result += text("operand {}[{}]\n", step.number, arguments[0]); break;
      case Kind::scalar: result += text("scalar {}\n", step.number); break;
      case Kind::op: result += text("{}({})\n", info(step.op).name, join(arguments)); break;
      case Kind::output: result += text("output {}\n", arguments[0]); break;
    }
  }
  return result;
}

}  // namespace wgx::ir
