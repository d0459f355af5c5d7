#include "named/plan.hpp"

#include "backend/profile.hpp"
#include "core/strings.hpp"
#include "shader/inputs.hpp"
#include "tensor/rules.hpp"
#include "wgx/stop.hpp"
#include "wgx/views.hpp"

namespace wgx::named {
namespace {

using detail::Access;
using detail::Step;
using Role = Parameter::Role;
using Outputs = std::vector<std::pair<std::string, Input>>;

std::string signature(const std::string& name, const Definition& definition) {
  std::vector<std::string> names;
  names.reserve(definition.parameters.size());
  for (const Parameter& parameter : definition.parameters) names.push_back(parameter.name);
  return text("{}({})", name, join(names));
}

// Gives the last step's outputs to the inputs that have no value.
void feed(const std::string& name, const Definition& definition, Outputs outputs, Inputs& inputs) {
  const auto first_free = [&](auto wanted) -> const Parameter* {
    const auto found = std::ranges::find_if(definition.parameters,
                                            [&](const Parameter& p) { return !inputs.contains(p.name) && wanted(p); });
    return found == definition.parameters.end() ? nullptr : &*found;
  };
  const auto is_required = [](const Parameter& p) { return p.role == Role::required; };
  // What a shader writes is its input only if it has no other.
  const bool works_in_place = first_free(is_required) == nullptr;
  const auto named = [&](std::string_view wanted) {
    return first_free(
        [&](const Parameter& p) { return p.name == wanted && (p.role != Role::output || works_in_place); });
  };
  const std::size_t before = inputs.size();
  std::erase_if(outputs,
                [&](const auto& output) { return named(output.first) != nullptr && inputs.insert(output).second; });
  for (const auto& [from, value] : outputs) {
    const Parameter* to = named("data");
    if (to == nullptr) to = first_free(is_required);
    if (to == nullptr && inputs.size() == before)
      to = first_free([](const Parameter& p) { return p.role == Role::output; });
    if (to != nullptr) inputs.emplace(to->name, value);
  }
  if (inputs.size() == before)
    fail<ArgumentError>("pipe", "{} has no input left for the data that comes to it", signature(name, definition));
}

Results run_step(const Step& step, const Definition& definition, Inputs inputs, const Device& device) {
  const std::string& name = Access::name(step.operation);
  const RunOptions& options = step.options;
  if (definition.form != "shader" && (!options.threads.empty() || !options.workgroups.empty()))
    fail<ArgumentError>(name, "only a whole shader takes a grid");
  if (!definition.shader && options.cpu)
    fail<ArgumentError>(name, "only a declaration or a shader takes a CPU function");
  inputs = checked_inputs(name, definition, std::move(inputs));
  std::vector<Tensor> results = definition.run({name, inputs, options, device});
  for (std::size_t i = 0; i < std::min(results.size(), definition.outputs.size()); ++i) {
    Tensor& result = results[i];
    node_of(result, name);
    if (options.shape && !definition.shader) {
      if (!broadcasts_to(result.shape(), *options.shape))
        fail<ShapeError>(name, "the result has shape {}, and {} was asked for", result.shape(), *options.shape);
      result = broadcast_to(result, *options.shape);
    }
    if (options.dtype && definition.outputs[i] != "index") result = astype(result, *options.dtype);
  }
  return {definition.outputs, std::move(results)};
}

bool is_pending(const Tensor& x) {
  const schedule::Node& node = *Access::node(x);
  const std::scoped_lock lock(node.backend->runtime().mutex);
  return !node.is_leaf();
}

Results run_plan(Plan plan, const RunOptions& options, bool queue) {
  const StopScope scope(options.stop);
  return plan.start().attempt(plan.can_use_cpu(), [&](const Device& device) {
    // A failure after the call has returned could not fall back.
    const bool waits = plan.can_use_cpu() && !is_cpu(device);
    Results results = plan.evaluate(device, queue || waits);
    if (waits && results.size() > 0) node_of(results.tensors()[0], plan.name())->backend->runtime().synchronize();
    return results;
  });
}

}  // namespace

Inputs checked_inputs(const std::string& name, const Definition& definition, Inputs inputs) {
  if (definition.form == "shader") return inputs;
  for (const auto& [given, input] : inputs) {
    if (std::ranges::count(definition.parameters, given, &Parameter::name) > 0) continue;
    std::vector<std::string> known;
    known.reserve(definition.parameters.size());
    for (const Parameter& parameter : definition.parameters) known.push_back(parameter.name);
    fail<ArgumentError>(name, "{} has no parameter {}{}", signature(name, definition), quote(given),
                        suggestion(given, known));
  }
  for (const Parameter& parameter : definition.parameters) {
    if (parameter.default_value) inputs.emplace(parameter.name, *parameter.default_value);
    if (parameter.role == Role::required && !inputs.contains(parameter.name))
      fail<ArgumentError>(name, "{} is missing {}", signature(name, definition), quote(parameter.name));
  }
  return inputs;
}

Plan::Plan(const Operation& operation, const Inputs& inputs, const RunOptions& options)
    : name_(Access::name(operation)), steps_{{operation, inputs, options}}, device_(options.device) {}

Plan::Plan(const Pipe& pipe, const Input* data, const RunOptions& options)
    : data_(data != nullptr ? std::optional(*data) : Access::data(pipe)),
      steps_(Access::steps(pipe)),
      device_(options.device) {
  if (steps_.empty()) steps_.push_back({"copy", {}, {}});
  for (const Step& step : steps_) name_ += (name_.empty() ? "" : " | ") + Access::name(step.operation);
  RunOptions& last = steps_.back().options;
  if (options.dtype) last.dtype = options.dtype;
  if (options.shape) last.shape = options.shape;
  if (options.cpu) last.cpu = options.cpu;
  if (!options.threads.empty() || !options.workgroups.empty())
    std::tie(last.threads, last.workgroups) = std::pair(options.threads, options.workgroups);
}

shader::Call& Plan::start() {
  shader::Placement placement(device_, name_);
  const auto place = [&](const Input& input) {
    if (const auto* tensor = shader::held<Tensor>(input)) placement.add(*tensor);
  };
  try {
    if (data_) place(*data_);
    can_use_cpu_ = true;
    for (const Step& step : steps_) {
      for (const auto& [name, input] : step.inputs) place(input);
      const Definition& definition = *definitions_.emplace_back(definition_of(step.operation));
      can_use_cpu_ = can_use_cpu_ && (!definition.shader || definition.has_cpu_function || step.options.cpu);
    }
  } catch (const Error&) {
    shader::Call(placement.device(), name_).rethrow();
  }
  can_use_cpu_ = can_use_cpu_ && placement.all_on_host();
  call_ = std::make_unique<shader::Call>(placement.device(), name_);
  return *call_;
}

Results Plan::evaluate(const Device& device, bool queue) const {
  Outputs outputs;
  if (data_) outputs.emplace_back("data", *data_);
  Results results;
  std::string fused;  // The steps that have not launched their work yet.
  const backend::StepScope scope(fused);
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    StopScope::check();
    const std::string& name = Access::name(steps_[i].operation);
    // A shader fuses with nothing.
    if (definitions_[i]->shader) compute(results.tensors());
    if (std::ranges::none_of(results.tensors(), is_pending)) fused.clear();
    fused += (fused.empty() ? "" : " + ") + name;
    for (std::size_t j = 0; j < results.size(); ++j) outputs.emplace_back(results.names()[j], results.tensors()[j]);
    Inputs inputs = steps_[i].inputs;
    if (!outputs.empty()) feed(name, *definitions_[i], std::exchange(outputs, {}), inputs);
    results = {};
    results = run_step(steps_[i], *definitions_[i], std::move(inputs), device);
  }
  if (queue) compute(results.tensors());
  return results;
}

}  // namespace wgx::named

namespace wgx {

Results run(const Operation& operation, const Inputs& inputs, const RunOptions& options) {
  return named::run_plan({operation, inputs, options}, options, false);
}

Pipe Pipe::then(const Operation& operation, const Inputs& inputs, const RunOptions& options) const {
  if (options.device || options.stop.stop_possible())
    fail<ArgumentError>("pipe", "the device and the stop token are given when the pipe runs");
  Pipe longer = *this;
  longer.steps_.push_back({operation, {}, options});
  for (const auto& [name, input] : inputs) longer.steps_.back().inputs.emplace(name, shader::snapshot(input));
  return longer;
}

Results Pipe::run(const RunOptions& options) const { return named::run_plan({*this, nullptr, options}, options, true); }

Results Pipe::operator()(const Input& data, const RunOptions& options) const {
  return named::run_plan({*this, &data, options}, options, true);
}

}  // namespace wgx
