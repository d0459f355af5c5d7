// The functions that a formula can call.
#pragma once

#include <functional>
#include <map>

#include "formula/value.hpp"
#include "wgx/formula.hpp"

namespace wgx::formula {

// A value for each parameter of a function.
struct Call {
  const FunctionInfo& info;
  const std::vector<Value>& values;
  const Device& device;

  Converter operator[](std::size_t i) const { return {values[i], device, info.name, info.parameters[i].name}; }
};

struct Function {
  FunctionInfo info;
  std::function<Value(const Call&)> run;
};

// In the order of their families.
const std::vector<Function>& all_functions();

// Null if there is none.
const Function* find_function(std::string_view name);

}  // namespace wgx::formula
