#include "tensor/bind.hpp"
#include "transform/trace.hpp"

namespace wgx::transform {
namespace {

void check_inputs(const Traced& traced, const Tensors& inputs) {
  constexpr std::string_view function = "interpret";
  const std::vector<ir::Variable>& wanted = traced.function.inputs;
  if (inputs.size() != wanted.size())
    fail<ArgumentError>(function, "the function takes {} tensors, and was given {}", wanted.size(), inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const schedule::Node& node = *node_of(inputs[i], function);
    const ir::Type& type = traced.function.types[wanted[i]];
    if (static_cast<const ir::Type&>(node) != type)
      fail<ArgumentError>(function, "input {} was traced as {}, and is {}", i, to_string(type), ir::to_string(node));
    if (node.backend != traced.devices[traced.input_devices[i]])
      fail<ArgumentError>(function, "input {} was traced on another device", i);
  }
}

}  // namespace

Tensors interpret(const Traced& traced, const Tensors& inputs) {
  check_inputs(traced, inputs);
  const ir::Function& function = traced.function;
  // A value goes with its last use, which frees its memory and lets it be written in place.
  std::vector<std::size_t> uses(function.types.size());
  for (const ir::Equation& equation : function.equations) {
    for (const ir::Variable input : equation.inputs) ++uses[input];
  }
  for (const ir::Variable output : function.outputs) ++uses[output];
  std::vector<NodePtr> values(function.types.size());
  const auto take = [&](ir::Variable variable) {
    return --uses[variable] == 0 ? std::move(values[variable]) : values[variable];
  };

  for (std::size_t i = 0; i < inputs.size(); ++i) values[function.inputs[i]] = detail::Access::node(inputs[i]);
  for (std::size_t i = 0; i < traced.captured.size(); ++i)
    values[function.captured[i]] = detail::Access::node(traced.captured[i]);
  for (const ir::Equation& equation : function.equations) {
    std::vector<NodePtr> held;
    held.reserve(equation.inputs.size());
    for (const ir::Variable input : equation.inputs) held.push_back(take(input));
    Nodes outputs = wgx::bind(equation.primitive, std::vector<schedule::Input>(held.begin(), held.end()),
                              traced.devices[equation.device]);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (uses[equation.outputs[i]] > 0) values[equation.outputs[i]] = std::move(outputs[i]);
    }
  }
  Tensors results;
  results.reserve(function.outputs.size());
  for (const ir::Variable output : function.outputs) results.push_back(wrap(take(output)));
  return results;
}

}  // namespace wgx::transform
