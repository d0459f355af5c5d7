#include "ir/function.hpp"

#include <numeric>

namespace wgx::ir {
namespace {

// The input that an output may be written over, if the equation works in place.
std::optional<Variable> overwritten(const Equation& equation, std::size_t output) {
  const Primitive& primitive = equation.primitive;
  if (const auto* shader = std::get_if<Shader>(&primitive)) return equation.inputs[shader->written[output]];
  if (is_one_of<Update, Combine>(primitive)) return equation.inputs[0];
  if (is_one_of<Scatter, Put>(primitive)) return equation.inputs[2];
  return {};
}

}  // namespace

std::vector<Variable> earlier_versions(const Function& function) {
  std::vector<Variable> earlier(function.types.size());
  std::iota(earlier.begin(), earlier.end(), 0);
  for (const Equation& equation : function.equations) {
    for (std::size_t i = 0; i < equation.outputs.size(); ++i)
      earlier[equation.outputs[i]] = overwritten(equation, i).value_or(equation.outputs[i]);
  }
  return earlier;
}

}  // namespace wgx::ir
