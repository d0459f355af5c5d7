#include "registry/registry.hpp"

#include <algorithm>
#include <span>

#include "core/fail.hpp"
#include "wgx/formula.hpp"

namespace wgx::registry {

void Table::add(std::string_view name, std::string_view parameters, std::string_view summary,
                const std::vector<ParameterType>& types, std::string_view result,
                std::function<Value(const Call&)> run) {
  Signature signature{std::string(name), family, std::string(summary), {}, types.size(), std::string(result)};
  std::vector<detail::Parameter>& list = signature.parameters;
  while (!parameters.empty()) {
    const std::string_view one = parameters.substr(0, parameters.find(", "));
    parameters.remove_prefix(std::min(one.size() + 2, parameters.size()));
    if (one == "*") {
      signature.shared = list.size();
      continue;
    }
    const std::size_t equals = one.find('=');
    list.push_back({std::string(one.substr(0, equals)), {}, types.at(list.size())});
    if (equals != std::string_view::npos) list.back().default_value = one.substr(equals + 1);
  }
  if (list.size() != types.size()) fail<Error>(name, "it names {} parameters, and takes {}", list.size(), types.size());
  functions.push_back({std::move(signature), std::move(run)});
}

const std::vector<Function>& all_functions() {
  static const auto* const functions = [] {
    Table table;
    for (const auto add : {add_makers, add_shapes, add_arrangements, add_math, add_routines, add_statistics,
                           add_numerics, add_science, add_nets})
      add(table);
    return new auto(std::move(table.functions));
  }();
  return *functions;
}

const Function* find_function(std::string_view name) {
  const auto found = std::ranges::find(
      all_functions(), name, [](const Function& function) -> const std::string& { return function.signature.name; });
  return found == all_functions().end() ? nullptr : &*found;
}

}  // namespace wgx::registry

std::vector<wgx::FunctionInfo> wgx::functions() {
  std::vector<FunctionInfo> list;
  for (const auto& [signature, run] : registry::all_functions()) {
    FunctionInfo& info = list.emplace_back(FunctionInfo{signature.name, signature.family, {}, signature.summary});
    for (const detail::Parameter& parameter : std::span(signature.parameters).first(signature.shared))
      info.parameters.push_back({parameter.name, parameter.default_value});
  }
  return list;
}
