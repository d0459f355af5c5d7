#include "transform/executable.hpp"

#include <algorithm>

namespace wgx::transform {
namespace {

using ir::Equation;
using ir::Variable;

constexpr std::size_t none = SIZE_MAX;

bool needs_host(const Equation& equation) {
  if (const auto* factor = std::get_if<ir::Factor>(&equation.primitive)) return factor->through_host;
  return ir::is_one_of<ir::Shader, ir::Transfer, ir::Empty, ir::Require>(equation.primitive);
}
// Each stage that needs one makes its own, which takes no memory.
bool is_generator(const Equation& equation) { return ir::is_one_of<ir::Fill, ir::Positions>(equation.primitive); }
bool stays_pending(const Equation& equation) {
  return ir::is_one_of<ir::Elementwise, ir::View, ir::Part>(equation.primitive);
}

// Equations that run together, by their numbers.
struct Group {
  bool is_taped;
  std::size_t device;
  std::vector<std::size_t> equations{};
};

// As in a plain call, pending work waits for its first use, so that it goes through no memory on its way past a shader.
std::vector<Group> groups_of(const ir::Function& function) {
  std::vector<Group> groups;
  std::vector<std::size_t> group_of(function.equations.size(), none);
  for (std::size_t i = 0; i < group_of.size(); ++i) {
    const Equation& equation = function.equations[i];
    if (is_generator(equation)) continue;
    if (groups.empty() || needs_host(equation) || !groups.back().is_taped || groups.back().device != equation.device)
      groups.push_back({!needs_host(equation), equation.device});
    group_of[i] = groups.size() - 1;
  }
  std::vector<std::size_t> first_use(function.types.size(), none);
  for (std::size_t i = group_of.size(); i-- > 0;) {
    const Equation& equation = function.equations[i];
    if (group_of[i] == none) continue;
    if (const std::size_t use = stays_pending(equation) ? first_use[equation.outputs[0]] : none;
        use != none && groups[use].is_taped && groups[use].device == equation.device)
      group_of[i] = use;
    for (const Variable input : equation.inputs) first_use[input] = std::min(first_use[input], group_of[i]);
  }
  for (std::size_t i = 0; i < group_of.size(); ++i) {
    if (group_of[i] != none) groups[group_of[i]].equations.push_back(i);
  }
  std::erase_if(groups, [](const Group& group) { return group.equations.empty(); });
  return groups;
}

}  // namespace

class Executable::Builder {
 public:
  Builder(Executable& executable, const Traced& traced)
      : executable_(executable),
        traced_(traced),
        function_(traced.function),
        variables_(function_.types.size()),
        version_(function_.inputs) {
    const std::vector<Group> groups = groups_of(function_);
    for (const Equation& equation : function_.equations) {
      if (is_generator(equation)) variables_[equation.outputs[0]].generator = &equation;
    }
    for (std::size_t g = 0; g < groups.size(); ++g) {
      for (const std::size_t i : groups[g].equations) {
        for (const Variable input : function_.equations[i].inputs) variables_[input].last_use = g;
      }
    }
    for (const Variable output : function_.outputs) variables_[output].last_use = none;
    for (const Variable input : function_.inputs) variables_[input].handle = executable.handles_++;
    find_homes();

    for (std::size_t g = 0; g < groups.size(); ++g)
      groups[g].is_taped ? add_taped(groups[g], g) : add_bound(function_.equations[groups[g].equations[0]], g);
    for (const Variable output : function_.outputs) executable.outputs_.push_back(handle_of(output));
  }

 private:
  struct Facts {
    const Equation* generator = nullptr;
    std::size_t last_use = 0;  // A group's number.
    std::size_t handle = none;
    // The input that it is a later version of.
    std::size_t home = none;
    // Its number in the stretch of that group.
    std::size_t seen_in = none;
    Variable local = 0;
  };

  void find_homes() {
    const std::vector<Variable> earlier = ir::earlier_versions(function_);
    for (std::size_t i = 0; i < function_.outputs.size(); ++i) {
      const std::size_t input = traced_.replaces[i].value_or(none);
      if (input == none) continue;
      std::vector<Variable> versions{function_.outputs[i]};
      while (earlier[versions.back()] != versions.back()) versions.push_back(earlier[versions.back()]);
      versions.resize(versions.back() == function_.inputs[input] ? versions.size() - 1 : 1);
      for (const Variable version : versions) {
        Facts& facts = variables_[version];
        if (facts.home == none && facts.handle == none && facts.generator == nullptr) facts.home = input;
      }
    }
  }

  std::size_t handle_of(Variable variable) {
    const Equation* generator = variables_[variable].generator;
    if (generator == nullptr) return variables_[variable].handle;
    Stage& stage = executable_.stages_.emplace_back();
    stage.primitive = generator->primitive;
    stage.backend = traced_.devices[generator->device];
    return stage.outputs.emplace_back(executable_.handles_++);
  }

  Stage stage_for(std::span<const Variable> inputs, std::span<const Variable> outputs, std::size_t group) {
    Stage stage;
    for (const Variable input : inputs) stage.inputs.push_back(handle_of(input));
    for (const Variable output : outputs) {
      const std::size_t home = variables_[output].home;
      stage.outputs.push_back(variables_[output].handle = home != none ? home : executable_.handles_++);
    }
    // A handle takes only the last version that a stage makes.
    for (std::size_t i = outputs.size(); i-- > 0;) {
      const std::size_t home = variables_[outputs[i]].home;
      if (home == none) continue;
      if (std::count(stage.outputs.begin() + 1 + std::ssize(outputs.first(i)), stage.outputs.end(), home) > 0) {
        stage.outputs[i] = variables_[outputs[i]].handle = executable_.handles_++;
      } else if (Facts& old = variables_[std::exchange(version_[home], outputs[i])]; old.last_use > group) {
        stage.saves.push_back({home, old.handle = executable_.handles_++});
      }
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const std::size_t handle = stage.inputs[i];
      const Facts& facts = variables_[inputs[i]];
      const bool is_ours = handle >= function_.inputs.size() || traced_.is_given[handle];
      const bool ends = facts.generator != nullptr || (is_ours && facts.last_use == group);
      stage.roles.push_back(handle < version_.size() && std::ranges::count(stage.outputs, handle) > 0 ? Role::replaced
                            : ends                                                                    ? Role::given
                                                                                                      : Role::borrowed);
    }
    return stage;
  }

  void add_bound(const Equation& equation, std::size_t group) {
    Stage stage = stage_for(equation.inputs, equation.outputs, group);
    stage.primitive = equation.primitive;
    stage.backend = traced_.devices[equation.device];
    executable_.stages_.push_back(std::move(stage));
  }

  void add_taped(const Group& group, std::size_t number) {
    ir::Function own;
    std::vector<Variable> inputs;
    std::vector<Variable> outputs;
    const auto declare = [&](Variable variable) {
      own.types.push_back(function_.types[variable]);
      variables_[variable].seen_in = number;
      return variables_[variable].local = own.types.size() - 1;
    };
    for (const std::size_t i : group.equations) {
      Equation equation = function_.equations[i];
      for (Variable& input : equation.inputs) {
        const Facts& facts = variables_[input];
        if (facts.seen_in != number && facts.generator != nullptr) {
          own.equations.push_back({facts.generator->primitive, {}, {declare(input)}});
        } else if (facts.seen_in != number) {
          own.inputs.push_back(declare(inputs.emplace_back(input)));
        }
        input = facts.local;
      }
      for (Variable& output : equation.outputs) {
        if (variables_[output].last_use > number) {
          outputs.push_back(output);
          own.outputs.push_back(own.types.size());
        }
        output = declare(output);
      }
      equation.device = 0;
      own.equations.push_back(std::move(equation));
    }
    // The memory of an input that is written over unread is there to be used.
    for (const Variable output : outputs) {
      const std::size_t home = variables_[output].home;
      if (home == none || variables_[version_[home]].seen_in == number) continue;
      if (function_.types[version_[home]] == function_.types[output])
        own.inputs.push_back(declare(inputs.emplace_back(version_[home])));
    }
    Stage stage = stage_for(inputs, outputs, number);
    Stretch stretch{std::move(own), traced_.devices[group.device], stage.roles, {}};
    for (const std::size_t handle : stage.outputs) {
      const auto input = handle < version_.size() ? std::ranges::find(stage.inputs, handle) : stage.inputs.end();
      stretch.replaces.push_back(input != stage.inputs.end() ? std::optional<std::size_t>(input - stage.inputs.begin())
                                                             : std::nullopt);
    }
    stage.player = std::make_unique<Player>(std::move(stretch));
    executable_.stages_.push_back(std::move(stage));
  }

  Executable& executable_;
  const Traced& traced_;
  const ir::Function& function_;
  std::vector<Facts> variables_;
  // By input: the variable that its handle holds.
  std::vector<Variable> version_;
};

Executable::Executable(const Traced& traced) : replaces_(traced.replaces) { const Builder builder(*this, traced); }

std::vector<NodePtr> Executable::run(std::span<NodePtr* const> inputs) const {
  const Recorder::Pause pause;
  std::vector<NodePtr> own(handles_ - inputs.size());
  const auto handle = [&](std::size_t number) {
    return number < inputs.size() ? inputs[number] : &own[number - inputs.size()];
  };
  for (const Stage& stage : stages_) {
    for (const auto& [from, to] : stage.saves) *handle(to) = *handle(from);
    SmallVector<NodePtr*, 16> given;
    SmallVector<NodePtr*, 16> results;
    for (const std::size_t number : stage.inputs) given.push_back(handle(number));
    for (const std::size_t number : stage.outputs) results.push_back(handle(number));
    if (stage.player) {
      stage.player->run(given, results);
      continue;
    }
    // A second handle keeps it from being written in place.
    std::vector<NodePtr> borrowed;
    std::vector<schedule::Input> arguments;
    for (std::size_t i = 0; i < given.size(); ++i) {
      arguments.emplace_back(*given[i]);
      if (stage.roles[i] == Role::borrowed) borrowed.push_back(*given[i]);
    }
    Nodes made = wgx::bind(stage.primitive, arguments, stage.backend);
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (stage.roles[i] == Role::given) given[i]->reset();
    }
    for (std::size_t i = 0; i < results.size(); ++i) *results[i] = std::move(made[i]);
  }
  std::vector<NodePtr> outputs;
  outputs.reserve(outputs_.size());
  for (const std::size_t number : outputs_) outputs.push_back(*handle(number));
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (const std::optional<std::size_t> input = replaces_[i]) *inputs[*input] = std::move(outputs[i]);
  }
  return outputs;
}

}  // namespace wgx::transform
