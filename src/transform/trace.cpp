#include "transform/trace.hpp"

#include <algorithm>

#include "schedule/schedule.hpp"

namespace wgx::transform {

using schedule::Node;

Nodes Tracer::record(const schedule::Call& call) {
  if (ir::is_one_of<ir::Select>(call.primitive)) {
    fail<ArgumentError>("mask",
                        "the size of what a mask selects depends on its values, which have none while a compiled "
                        "function is traced; use where(), or select outside");
  }
  std::vector<BackendPtr>& devices = recorded_.traced.devices;
  const auto device = static_cast<std::size_t>(std::ranges::find(devices, call.backend) - devices.begin());
  if (device == devices.size()) devices.push_back(call.backend);

  ir::Equation equation{.primitive = call.primitive, .device = device};
  equation.inputs.reserve(call.inputs.size());
  for (const NodePtr& input : call.inputs) equation.inputs.push_back(variable_of(input));
  Nodes outputs;
  for (const ir::Type& type : call.results()) {
    equation.outputs.push_back(recorded_.nodes.size());
    outputs.push_back(placeholder(type, call.backend));
  }
  recorded_.traced.function.equations.push_back(std::move(equation));
  return outputs;
}

NodePtr Tracer::add_input(const ir::Type& type, const BackendPtr& backend) {
  recorded_.traced.function.inputs.push_back(recorded_.nodes.size());
  return placeholder(type, backend);
}

ir::Variable Tracer::variable_of(const NodePtr& node) {
  if (node->is_traced) {
    // One of another trace would never get a value.
    if (node->bits >= recorded_.nodes.size() || recorded_.nodes[node->bits] != node)
      schedule::require_value(*node, "compile");
    return node->bits;
  }
  const auto [found, is_new] = captured_.try_emplace(node.get(), recorded_.nodes.size());
  if (is_new) recorded_.traced.function.inputs.push_back(add_variable(node));
  return found->second;
}

Tracer::Recorded Tracer::take() {
  captured_.clear();
  return std::exchange(recorded_, {});
}

NodePtr Tracer::placeholder(const ir::Type& type, const BackendPtr& backend) {
  auto node = std::make_shared<Node>(backend, Node::Kind::traced, type.dtype, Layout::dense(type.shape));
  node->bits = add_variable(node);
  return node;
}

ir::Variable Tracer::add_variable(const NodePtr& node) {
  recorded_.traced.function.types.push_back(*node);
  recorded_.nodes.push_back(node);
  return recorded_.nodes.size() - 1;
}

}  // namespace wgx::transform
