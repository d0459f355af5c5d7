// compile() for C++. The tensors that a call uses are the inputs of its trace, and those of its own that are still
// about when it ends are the outputs: they get their values where they stand.
#include "wgx/compile.hpp"

#include "schedule/schedule.hpp"
#include "transform/plans.hpp"

namespace wgx::detail {
namespace {

using ir::Variable;

class Recording final : public transform::Tracer {
 public:
  explicit Recording(Plans& plans) : plans_(plans) {}

  // What may raise or show runs at once, after all before it. So a tensor is not assigned what it never gets.
  Nodes record(const schedule::Call& call) override {
    const bool checks = ir::is_one_of<ir::Check>(call.primitive);
    if (checks && call.inputs[0]->is_traced && !has_lookups_[variable_of(call.inputs[0])])
      return NodePtr(call.inputs[0]);
    if (checks || ir::is_one_of<ir::Shader, ir::Transfer, ir::Require>(call.primitive) ||
        std::ranges::any_of(call.inputs, is_external)) {
      const Pause pause;
      if (!checks || call.inputs[0]->is_traced) run();
      return wgx::bind(call.primitive, call.inputs, call.backend);
    }
    Nodes outputs = Tracer::record(call);
    const bool has_lookups =
        ir::is_one_of<ir::Gather>(call.primitive) ||
        std::ranges::any_of(call.inputs, [&](const NodePtr& input) { return depends_on_lookups(input); });
    has_lookups_.resize(recorded().nodes.size(), has_lookups);
    return outputs;
  }

  // Runs what has been recorded.
  void run() {
    auto [traced, nodes] = take();
    has_lookups_.clear();
    ir::Function& function = traced.function;
    std::vector<NodePtr*> inputs;
    // By variable: the input that it is a version of, if nothing else holds that.
    std::vector<std::optional<std::size_t>> origin(nodes.size());
    for (const Variable input : function.inputs) {
      traced.is_given.push_back(nodes[input].use_count() == 1);
      if (traced.is_given.back()) origin[input] = inputs.size();
      inputs.push_back(&nodes[input]);
    }
    const std::vector<Variable> earlier = ir::earlier_versions(function);
    for (Variable variable = 0; variable < nodes.size(); ++variable) origin[variable] = origin[earlier[variable]];
    for (Variable variable = nodes.size(); variable-- > 0;) {
      if (!nodes[variable]->is_traced || nodes[variable].use_count() == 1) continue;
      const std::optional<std::size_t> input = origin[variable];
      function.outputs.push_back(variable);
      traced.replaces.push_back(input && traced.is_given[*input] ? input : std::nullopt);
      if (input) traced.is_given[*input] = false;
    }
    if (function.outputs.empty()) return;

    const std::vector<Variable> outputs = function.outputs;
    const auto replaces = traced.replaces;
    // If the run fails, what was changed in place is still there.
    const auto hand_over_replaced = [&] {
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (const auto input = replaces[i]) schedule::take_value(*nodes[outputs[i]], *inputs[*input]);
      }
    };
    std::vector<NodePtr> values;
    try {
      values = plans_.find(std::move(traced)).run(inputs);
    } catch (...) {
      hand_over_replaced();
      throw;
    }
    hand_over_replaced();
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (values[i]) schedule::take_value(*nodes[outputs[i]], values[i]);
    }
  }

 private:
  // The caller may change its own buffer at any time.
  static bool is_external(const NodePtr& node) {
    if (node->is_traced) return false;
    const std::scoped_lock lock(node->backend->runtime().mutex);
    return node->storage && node->storage->external;
  }

  [[nodiscard]] bool depends_on_lookups(const NodePtr& node) const {
    if (node->is_traced) return has_lookups_[node->bits];
    const std::scoped_lock lock(node->backend->runtime().mutex);
    return !node->tickets.of_lookups().is_empty();
  }

  Plans& plans_;
  // By variable, for those that it has made.
  std::vector<bool> has_lookups_;
};

}  // namespace

std::shared_ptr<Plans> new_plans() { return std::make_shared<Plans>(); }

void run_compiled(Plans& plans, const std::function<void()>& body) {
  if (Recorder::current() != nullptr) return body();
  Recording recording(plans);
  try {
    body();
  } catch (...) {
    recording.run();
    throw;
  }
  recording.run();
}

}  // namespace wgx::detail
