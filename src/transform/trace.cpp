#include "transform/trace.hpp"

#include <algorithm>
#include <unordered_map>

#include "tensor/bind.hpp"

namespace wgx::transform {
namespace {

class Tracer final : public Recorder {
 public:
  Tensor add_input(const Tensor& example) {
    const schedule::Node& node = *node_of(example, "trace");
    traced_.input_devices.push_back(device_number(node.backend));
    const NodePtr input = placeholder(node, node.backend);
    traced_.function.inputs.push_back(variable_of(input));
    return wrap(input);
  }

  Nodes record(const schedule::Call& call) override {
    ir::Equation equation{.primitive = call.primitive, .device = device_number(call.backend)};
    for (const NodePtr& input : call.inputs) equation.inputs.push_back(variable_of(input));
    Nodes outputs;
    for (const ir::Type& type : call.results()) outputs.push_back(placeholder(type, call.backend));
    for (const NodePtr& output : outputs) equation.outputs.push_back(variable_of(output));
    traced_.function.equations.push_back(std::move(equation));
    return outputs;
  }

  Traced finish(const Tensors& results) {
    for (const Tensor& result : results) {
      // A result may have a size that depends on the values, so this is not node_of().
      const NodePtr& node = detail::Access::node(result);
      if (!node) refuse_tensor(node, "trace");
      traced_.function.outputs.push_back(variable_of(node));
    }
    return std::move(traced_);
  }

 private:
  ir::Variable add_variable(const NodePtr& node) {
    traced_.function.types.push_back(*node);
    return variables_[node] = traced_.function.types.size() - 1;
  }

  NodePtr placeholder(const ir::Type& type, const BackendPtr& backend) {
    auto node =
        std::make_shared<schedule::Node>(backend, schedule::Node::Kind::traced, type.dtype, Layout::dense(type.shape));
    node->has_shape = type.has_shape;
    add_variable(node);
    return node;
  }

  // One that this trace has not made is captured.
  ir::Variable variable_of(const NodePtr& node) {
    if (const auto found = variables_.find(node); found != variables_.end()) return found->second;
    traced_.captured.push_back(wrap(node));
    return traced_.function.captured.emplace_back(add_variable(node));
  }

  std::size_t device_number(const BackendPtr& backend) {
    const auto number = static_cast<std::size_t>(std::ranges::find(traced_.devices, backend) - traced_.devices.begin());
    if (number == traced_.devices.size()) traced_.devices.push_back(backend);
    return number;
  }

  Traced traced_;
  std::unordered_map<NodePtr, ir::Variable> variables_;
};

}  // namespace

Traced trace(const std::function<Tensors(const Tensors&)>& body, const Tensors& examples) {
  Tracer tracer;
  Tensors inputs;
  inputs.reserve(examples.size());
  for (const Tensor& example : examples) inputs.push_back(tracer.add_input(example));
  return tracer.finish(body(inputs));
}

}  // namespace wgx::transform
