/// Formulas: Python's expression syntax over the tensor functions. docs/formulas.md describes the language.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wgx/tensor.hpp"

namespace wgx {

/// The most bytes in a formula.
inline constexpr std::size_t max_formula_bytes = 65536;
/// The deepest that its brackets and operators may nest.
inline constexpr int max_formula_depth = 100;

struct EvalOptions {
  /// Where the formula's new tensors go. By default with its inputs, else on default_device().
  std::optional<Device> device{};
};

/// The result of a formula: `eval("sum(x * k)", {{"x", x}, {"k", 0.5}})`. It stays pending, like any other.
/// An error's message ends with the formula's line and a caret under the place.
WGX_API Tensor eval(std::string_view formula, const std::map<std::string, Argument>& values = {},
                    const EvalOptions& options = {});
/// The same for a formula that may end in a tuple of several results.
WGX_API std::vector<Tensor> eval_all(std::string_view formula, const std::map<std::string, Argument>& values = {},
                                     const EvalOptions& options = {});

struct ParameterInfo {
  std::string name;
  /// As a formula would write it. Unset if the parameter is required.
  std::optional<std::string> default_value;
};

struct FunctionInfo {
  std::string name;
  std::string family;
  std::vector<ParameterInfo> parameters;
  std::string summary;
};

/// Every function that a formula can call.
WGX_API std::vector<FunctionInfo> functions();

}  // namespace wgx
