#include "transform/plans.hpp"

#include <algorithm>

#include "schedule/schedule.hpp"

namespace wgx::detail {
namespace {

using transform::Traced;

constexpr std::size_t most_entries = 32;

// The equations whose constants differ. Unset if anything else does.
std::optional<std::vector<std::size_t>> differences(const Traced& known, const Traced& traced) {
  const ir::Function& a = known.function;
  const ir::Function& b = traced.function;
  if (a.equations.size() != b.equations.size() || a.types != b.types || a.inputs != b.inputs ||
      a.outputs != b.outputs || known.devices != traced.devices || known.replaces != traced.replaces ||
      known.is_given != traced.is_given)
    return {};
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < a.equations.size(); ++i) {
    const ir::Equation& first = a.equations[i];
    const ir::Equation& second = b.equations[i];
    if (first == second) continue;
    if (!ir::is_one_of<ir::Fill>(first.primitive) || !ir::is_one_of<ir::Fill>(second.primitive) ||
        first.outputs != second.outputs || first.device != second.device)
      return {};
    found.push_back(i);
  }
  return found;
}

Traced with_inputs_for(Traced traced, std::span<const std::size_t> constants) {
  ir::Function& function = traced.function;
  for (const std::size_t i : constants) {
    ir::Equation& equation = function.equations[i];
    const ir::Type type = function.types[equation.outputs[0]];
    equation.primitive = ir::View{Layout().broadcast(type.shape)};
    equation.inputs = {function.inputs.emplace_back(function.types.size())};
    function.types.push_back({type.dtype, {}});
    traced.is_given.push_back(false);
  }
  return traced;
}

}  // namespace

std::vector<NodePtr> Plans::Plan::run(std::vector<NodePtr*> inputs) const {
  // They are only borrowed.
  for (const NodePtr& constant : constants) inputs.push_back(const_cast<NodePtr*>(&constant));
  return executable->run(inputs);
}

Plans::Plan Plans::find(Traced traced) {
  const std::scoped_lock lock(mutex_);
  auto entry = entries_.begin();
  std::optional<std::vector<std::size_t>> changed;
  while (entry != entries_.end() && !(changed = differences(entry->traced, traced))) ++entry;
  if (!changed) {
    if (entries_.size() == most_entries) entries_.pop_back();
    auto executable = std::make_shared<const transform::Executable>(traced);
    entries_.push_front({std::move(traced), {}, executable});
    return {executable, {}};
  }
  entries_.splice(entries_.begin(), entries_, entry);
  if (!std::ranges::includes(entry->open, *changed)) {
    std::vector<std::size_t> open;
    std::ranges::set_union(entry->open, *changed, std::back_inserter(open));
    entry->executable = std::make_shared<const transform::Executable>(with_inputs_for(entry->traced, open));
    entry->open = std::move(open);
  }
  Plan plan{entry->executable, {}};
  plan.constants.reserve(entry->open.size());
  for (const std::size_t i : entry->open) {
    const ir::Equation& equation = traced.function.equations[i];
    const auto& fill = std::get<ir::Fill>(equation.primitive);
    plan.constants.push_back(schedule::scalar(traced.devices[equation.device], {fill.dtype, {}, fill.bits}));
  }
  return plan;
}

}  // namespace wgx::detail
