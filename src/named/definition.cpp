// The two forms that are made of tensor functions, and what all forms share.
#include "named/definition.hpp"

#include <set>

#include "core/strings.hpp"
#include "formula/names.hpp"
#include "shader/inputs.hpp"
#include "tensor/rules.hpp"
#include "wgx/make.hpp"
#include "wgx/views.hpp"

namespace wgx::named {
namespace {

using Arguments = std::map<std::string, Argument>;

// With the index, if the operation uses it.
Arguments arguments_of(const Call& call, bool uses_index) {
  Arguments arguments = call.arguments();
  if (!uses_index) return arguments;
  Shape shape;
  for (const auto& [name, value] : arguments) {
    if (value.tensor() != nullptr && !call.options.shape)
      shape = broadcast_shapes(shape, value.tensor()->shape(), call.name);
  }
  arguments.emplace(index_name, indices(call.options.shape.value_or(shape), call.device));
  return arguments;
}

std::vector<Parameter> parameters_for(const std::vector<std::string>& names) {
  std::vector<Parameter> parameters;
  for (const std::string& name : names) {
    if (name != index_name) parameters.push_back({name});
  }
  return parameters;
}

// A number gets the dtype that it would take beside the tensors, so that it changes no result's.
std::vector<Tensor> as_tensors(const std::vector<std::string>& names, const Arguments& arguments,
                               const Device& device) {
  DType common = bool_;
  for (const auto& [name, value] : arguments) {
    if (value.tensor() != nullptr && name != index_name) common = promote(common, value.tensor()->dtype());
  }
  std::vector<Tensor> tensors;
  for (const std::string& name : names) {
    const Argument& value = arguments.at(name);
    const Scalar* number = value.number();
    const std::optional<DType> dtype = number != nullptr && number->kind() != Scalar::Kind::boolean
                                           ? std::optional(promote(common, *number))
                                           : std::nullopt;
    tensors.push_back(asarray(value, {dtype, device}));
  }
  return tensors;
}

}  // namespace

std::map<std::string, Argument> Call::arguments() const {
  Arguments result;
  for (const auto& [key, input] : inputs) {
    const auto* number = shader::held<Scalar>(input);
    result.emplace(key, number != nullptr ? Argument(*number) : shader::to_tensor(input, device, name, key));
  }
  return result;
}

DefinitionPtr finished(Definition definition, const std::map<std::string, Scalar>& defaults) {
  std::vector<std::string> inputs;
  inputs.reserve(definition.parameters.size());
  for (const Parameter& parameter : definition.parameters) inputs.push_back(parameter.name);
  for (const std::vector<std::string>* names : {&inputs, &definition.outputs}) {
    std::set<std::string_view> seen;
    for (const std::string& name : *names) {
      if (!wgsl::is_identifier(name)) fail<ArgumentError>("define", "{} is not a name", quote(name));
      if (!seen.insert(name).second) fail<ArgumentError>("define", "{} is named twice", quote(name));
    }
  }
  if (definition.outputs.empty()) fail<ArgumentError>("define", "an operation needs an output");
  for (const auto& [name, value] : defaults) {
    const auto found = std::ranges::find(definition.parameters, name, &Parameter::name);
    if (found == definition.parameters.end())
      fail<ArgumentError>("define", "{} has a default, and is not among the inputs: {}", quote(name), join(inputs));
    *found = {name, Parameter::Role::optional, value};
  }
  return std::make_shared<const Definition>(std::move(definition));
}

Tensor indices(const Shape& shape, const Device& device) {
  check_shape(shape, "run");
  return reshape(arange(element_count(shape), {.device = device}), shape);
}

DefinitionPtr from_formula(std::string_view formula, const DefineOptions& options, std::string_view form) {
  const formula::Names names = formula::names_in(formula);
  const bool uses_index = std::ranges::count(names.inputs, index_name) > 0;
  const auto run = [formula = std::string(formula), uses_index, is_users = form == "formula"](const Call& call) {
    try {
      return eval_all(formula, arguments_of(call, uses_index), {call.device});
    } catch (Error& error) {
      const std::string message = error.what();
      if (!is_users) reword(error, message.substr(0, message.find('\n')));  // They never saw the formula.
      throw;
    }
  };
  return finished(
      {std::string(form), parameters_for(names.inputs), options.outputs.empty() ? names.results : options.outputs,
       options.summary.empty() ? std::string(formula) : options.summary, run},
      options.defaults);
}

}  // namespace wgx::named

namespace wgx {

Operation::Operation(const std::vector<std::string>& inputs, const DefineOptions& options, const detail::Lambda& lambda)
    : name_("function") {
  if (!lambda.function) fail<ArgumentError>("define", "the function is empty");
  if (lambda.arity.value_or(inputs.size()) != inputs.size())
    fail<ArgumentError>("define", "the function takes {} tensors, and {} are named", lambda.arity.value_or(0),
                        inputs.size());
  const auto run = [inputs, function = lambda.function](const named::Call& call) {
    const bool uses_index = std::ranges::count(inputs, named::index_name) > 0;
    return function(named::as_tensors(inputs, named::arguments_of(call, uses_index), call.device));
  };
  definition_ = named::finished(
      {name_, named::parameters_for(inputs),
       options.outputs.empty() ? std::vector<std::string>{"result"} : options.outputs, options.summary, run},
      options.defaults);
}

Operation Operation::formula(std::string_view formula, const DefineOptions& options) {
  Operation operation("formula");
  operation.definition_ = named::from_formula(formula, options);
  return operation;
}

}  // namespace wgx
