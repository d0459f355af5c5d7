#include "wgx/detail/tracing.hpp"

#include "schedule/schedule.hpp"
#include "transform/plans.hpp"

namespace wgx::detail {
namespace {

// By their places among a function's inputs.
struct Places {
  std::vector<std::size_t> inputs;
  // Each has two.
  std::vector<std::pair<std::size_t, BackendPtr>> seeds;
};

}  // namespace

struct Replay::State {
  Plans::Plan plan;
  Places places;
  // By place. Null where it is given with each run.
  std::vector<NodePtr> constants;
  std::vector<BackendPtr> devices;
  std::size_t outputs;
  // Empty unless it was asked for.
  transform::Traced traced{};
};

struct Trace::State final : transform::Tracer {
  [[nodiscard]] std::size_t next_place() const { return recorded().traced.function.inputs.size(); }

  Nodes fresh_seed(const BackendPtr& backend) override {
    places.seeds.emplace_back(next_place(), backend);
    Nodes words = add_input({uint32, {}}, backend);
    words.push_back(add_input({uint32, {}}, backend));
    return words;
  }

  Places places;
};

Trace::Trace() : state_(std::make_unique<State>()) {}
Trace::~Trace() = default;

Tensor Trace::add_input(const Tensor& like) {
  const schedule::Node& node = *node_of(like, "compile");
  schedule::require_value(node, "compile");
  state_->places.inputs.push_back(state_->next_place());
  return wrap(state_->add_input(node, node.backend));
}

std::size_t Trace::seeds() const { return state_->places.seeds.size(); }

Replay Trace::finish(Plans& plans, const std::vector<Tensor>& outputs,
                     const std::vector<std::pair<std::size_t, Tensor>>& written, bool keeps_function) {
  const std::unique_ptr<State> state = std::move(state_);
  std::vector<ir::Variable> results;
  std::vector<std::optional<std::size_t>> replaces(outputs.size());
  results.reserve(outputs.size() + written.size());
  for (const Tensor& output : outputs) results.push_back(state->variable_of(node_of(output, "compile")));
  for (const auto& [input, value] : written) {
    results.push_back(state->variable_of(node_of(value, "compile")));
    replaces.emplace_back(state->places.inputs.at(input));
  }
  auto [traced, nodes] = state->take();
  traced.function.outputs = std::move(results);
  traced.replaces = std::move(replaces);
  traced.is_given.resize(traced.function.inputs.size());

  Replay::State kept{{}, std::move(state->places), {}, traced.devices, outputs.size()};
  for (const ir::Variable input : traced.function.inputs)
    kept.constants.push_back(nodes[input]->is_traced ? nullptr : nodes[input]);
  if (keeps_function) kept.traced = traced;
  kept.plan = plans.find(std::move(traced));
  Replay replay;
  replay.state_ = std::make_shared<const Replay::State>(std::move(kept));
  return replay;
}

void Trace::outside(const std::function<void()>& work) {
  const Recorder::Pause pause;
  work();
}

std::vector<Tensor> Replay::run(std::span<Tensor* const> inputs,
                                std::span<const std::optional<std::uint64_t>> seeds) const {
  std::vector<NodePtr> own = state_->constants;
  std::vector<NodePtr*> handles;
  handles.reserve(own.size() + state_->plan.constants.size());
  for (NodePtr& handle : own) handles.push_back(&handle);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    schedule::require_value(*node_of(*inputs[i], "compile"), "compile");
    handles[state_->places.inputs.at(i)] = &Access::node(*inputs[i]);
  }
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    const auto& [place, backend] = state_->places.seeds.at(i);
    const std::optional<std::uint64_t> given = seeds[i];
    const std::uint64_t seed = given ? *given : fresh_seed();
    own[place] = schedule::scalar(backend, {uint32, {}, seed & UINT32_MAX});
    own[place + 1] = schedule::scalar(backend, {uint32, {}, seed >> 32U});
  }
  std::vector<NodePtr> values = state_->plan.run(std::move(handles));
  std::vector<Tensor> outputs;
  outputs.reserve(state_->outputs);
  for (std::size_t i = 0; i < state_->outputs; ++i) outputs.push_back(wrap(std::move(values[i])));
  return outputs;
}

Replay Replay::without_checks() const {
  State state = *state_;
  transform::Traced traced = std::exchange(state.traced, {});
  traced.function.outputs.resize(state.outputs);
  traced.replaces.resize(state.outputs);
  for (ir::Equation& equation : traced.function.equations) {
    if (ir::is_one_of<ir::Check, ir::Require>(equation.primitive)) equation.primitive = ir::Compute();
  }
  state.plan = Plans().find(std::move(traced));
  Replay replay;
  replay.state_ = std::make_shared<const State>(std::move(state));
  return replay;
}

bool Replay::is_usable() const {
  return std::ranges::all_of(
      state_->devices, [](const BackendPtr& backend) { return backend->runtime().status() == DeviceStatus::open; });
}

const void* opening_of(const Tensor& x) { return node_of(x, "compile")->backend.get(); }

}  // namespace wgx::detail
