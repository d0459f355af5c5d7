#include "ir/program.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/strings.hpp"

namespace wgx::ir {
namespace {

std::size_t arity(const Step& step) { return step.kind == Step::Kind::op ? info(step.op).arity : 0; }

}  // namespace

std::string_view name(Lane lane) { return std::array{"f32", "i32", "u32"}[static_cast<std::size_t>(lane)]; }

Value Program::push(const Step& step) {
  steps_.push_back(step);
  return static_cast<Value>(steps_.size() - 1);
}

Value Program::push(Op op, DType dtype, std::span<const Value> arguments) {
  Step step{Step::Kind::op, op, lane_of(dtype), steps_[arguments.back()].lane, {}};
  std::copy(arguments.begin(), arguments.end(), step.arguments.begin());
  return push(step);
}

Value Program::operand(std::size_t number, DType dtype) {
  return push({Step::Kind::operand, {}, lane_of(dtype), {}, {static_cast<Value>(number)}});
}

Value Program::scalar(std::size_t number, DType dtype) {
  return push({Step::Kind::scalar, {}, lane_of(dtype), {}, {static_cast<Value>(number)}});
}

Value Program::apply(Op op, DType dtype, std::span<const Value> arguments) {
  const Value value = push(op, dtype, arguments);
  const Rule rule = info(op).rule;
  const bool exact =
      rule == Rule::comparison || rule == Rule::float_test || rule == Rule::logical || op == Op::where || is_bundle(op);
  return exact ? value : cast(value, dtype_of(lane_of(dtype)), dtype);
}

Value Program::cast(Value value, DType from, DType to) {
  if (from == to || (from == bool_ && to == uint8) || to == dtype_of(lane_of(from))) return value;
  if (to == float16) value = cast(value, from, float32);
  return push(cast_to(to), to, {&value, 1});
}

Value Program::append(const Program& other, std::size_t first_operand, std::size_t first_scalar) {
  const std::size_t first_step = steps_.size();
  for (Step step : other.steps_) {
    if (step.kind != Step::Kind::op)
      step.arguments[0] += step.kind == Step::Kind::operand ? first_operand : first_scalar;
    for (std::size_t k = 0; k < arity(step); ++k) step.arguments[k] += first_step;
    push(step);
  }
  return static_cast<Value>(steps_.size() - 1);
}

Program Program::giving(Value result, std::vector<std::size_t>& operands) const {
  std::vector<bool> needed(result + 1);
  needed[result] = true;
  for (std::size_t i = result + 1; i-- > 0;) {
    for (std::size_t k = 0; needed[i] && k < arity(steps_[i]); ++k) needed[steps_[i].arguments[k]] = true;
  }
  Program part;
  std::vector<Value> renumbered(result + 1);
  for (std::size_t i = 0; i <= result; ++i) {
    if (!needed[i]) continue;
    Step step = steps_[i];
    for (std::size_t k = 0; k < arity(step); ++k) step.arguments[k] = renumbered[step.arguments[k]];
    if (step.kind == Step::Kind::operand)
      operands.push_back(std::exchange(step.arguments[0], static_cast<Value>(operands.size())));
    renumbered[i] = part.push(step);
  }
  return part;
}

int Program::cost() const {
  int total = 0;
  for (const Step& step : steps_) total += step.kind == Step::Kind::op ? info(step.op).cost : 0;
  return total;
}

std::string_view Program::bytes() const {
  static_assert(std::has_unique_object_representations_v<Step>);
  return {reinterpret_cast<const char*>(steps_.data()), steps_.size() * sizeof(Step)};
}

std::string Program::title(std::string_view kernel) const {
  std::vector<std::string> names;
  for (const Step& step : steps_) {
    if (step.kind == Step::Kind::op && std::ranges::count(names, info(step.op).name) == 0) {
      names.emplace_back(info(step.op).name);
    }
  }
  return names.empty() ? std::string(kernel) : text("{}({})", kernel, join(names));
}

std::string Program::listing() const {
  std::string result;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const Step& step = steps_[i];
    result += text("v{}: {} = ", i, name(step.lane));
    if (step.kind != Step::Kind::op) {
      result += text("{} {}\n", step.kind == Step::Kind::operand ? "operand" : "scalar", step.arguments[0]);
      continue;
    }
    std::vector<std::string> arguments(info(step.op).arity);
    for (std::size_t k = 0; k < arguments.size(); ++k) arguments[k] = text("v{}", step.arguments[k]);
    result += text("{}({})\n", info(step.op).name, join(arguments));
  }
  return result;
}

}  // namespace wgx::ir
