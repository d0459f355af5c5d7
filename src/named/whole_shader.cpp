// Operations that are a Kernel.
#include "core/host_data.hpp"
#include "named/definition.hpp"
#include "shader/arrays.hpp"
#include "shader/launch.hpp"
#include "wgx/make.hpp"

namespace wgx::named {
namespace {

using shader::held;
using shader::HostArray;
using shader::Variable;
using Role = Parameter::Role;

bool is_output(const Variable& variable) { return variable.used && variable.written; }

// The shape of the first array that was given, counted in its WGSL elements.
std::optional<Shape> first_shape(const shader::Shader& shader, const Call& call) {
  for (const Variable& variable : shader.variables) {
    const auto found = call.inputs.find(variable.name);
    if (found == call.inputs.end() || variable.kind != Variable::Kind::storage ||
        !shader::element_count(*variable.type, 0))
      continue;
    const Tensor* tensor = held<Tensor>(found->second);
    const HostArray* host = held<HostArray>(found->second);
    const Shape shape = shader::shape_of(found->second, call.name);
    if (tensor == nullptr && host == nullptr)
      return Shape(element_count(shape) / (variable.type->is_open ? variable.type->numbers : 1));
    const auto count = static_cast<std::int64_t>(
        shader::element_count(*variable.type, checked_bytes(shader, variable, tensor, host)).value_or(0));
    for (std::size_t rank = shape.size(); rank > 0; --rank) {
      if (const Shape leading = std::span(shape.begin(), rank); element_count(leading) == count) return leading;
    }
    return Shape(count);
  }
  return {};
}

// A tensor that the shader may write over, with what the caller gave.
Tensor start_from(const shader::Shader& shader, const Variable& variable, const Input& input, const Call& call) {
  const auto* host = held<HostArray>(input);
  if (host == nullptr && held<Tensor>(input) == nullptr) {
    const Tensor numbers = shader::to_tensor(input, call.device, call.name, variable.name, variable.type->dtype());
    const DType dtype = variable.type->dtype().value_or(numbers.dtype());
    return is_floating(dtype) || !is_floating(numbers.dtype()) ? asarray(numbers, {dtype}) : numbers;
  }
  if (host != nullptr) checked_bytes(shader, variable, nullptr, host);
  if (host == nullptr || host->type) return shader::to_tensor(input, call.device, call.name, variable.name);
  const DType dtype = variable.type->dtype().value_or(uint32);
  const std::size_t count = host->bytes() / itemsize(dtype);
  const Shape shape = host->count > 1 && count % host->count == 0 ? Shape(host->count, -1) : Shape(count);
  return detail::from_host(host->data, count, dtype, shape, {.device = call.device});
}

std::vector<Tensor> run_shader(const detail::KernelState& kernel, const Call& call) {
  const shader::Shader& shader = *kernel.shader;
  const std::optional<Shape>& asked = call.options.shape;
  const std::optional<Shape> shape = asked ? asked : first_shape(shader, call);
  KernelArguments arguments;
  Inputs others = std::move(call.inputs);
  std::vector<Tensor> results;
  results.reserve(shader.variables.size());
  for (const Variable& variable : shader.variables) {
    if (!is_output(variable)) continue;
    if (const auto given = others.extract(variable.name)) {
      results.push_back(start_from(shader, variable, given.mapped(), call));
    } else {
      if (!shape && variable.type->is_open) shader.refuse("no array was given, so give the outputs' shape");
      const shader::ArrayForm form = shader::form_for(*variable.type, shape.value_or(0), call.name);
      results.push_back(zeros(form.shape, {form.dtype, call.device}));
    }
    arguments.emplace_back(variable.name, results.back());
  }
  for (const auto& [name, input] : others) arguments.emplace_back(name, input);
  shader::launch({shader, arguments, kernel.constants}, {call.options.threads, call.options.workgroups}, call.device,
                 call.options.cpu ? call.options.cpu : kernel.options.cpu);
  return results;
}

}  // namespace
}  // namespace wgx::named

namespace wgx {

Operation::Operation(const Kernel& kernel) : name_(detail::Access::state(kernel)->options.name) {
  using named::Role;
  const std::shared_ptr<const detail::KernelState>& state = detail::Access::state(kernel);
  named::Definition definition{.form = "shader",
                               .summary = state->shader->label,
                               .run = [state](const named::Call& call) { return named::run_shader(*state, call); },
                               .shader = state->shader,
                               .has_cpu_function = state->options.cpu != nullptr};
  for (const named::Variable& variable : state->shader->variables) {
    if (!variable.used) continue;
    const bool is_array = variable.kind == named::Variable::Kind::storage && shader::element_count(*variable.type, 0);
    definition.parameters.push_back({variable.name, named::is_output(variable) ? Role::output
                                                    : is_array                 ? Role::required
                                                                               : Role::setting});
    if (named::is_output(variable)) definition.outputs.push_back(variable.name);
  }
  definition_ = named::finished(std::move(definition), {});
}

}  // namespace wgx
