// What the names and the operators of a formula stand for.
#pragma once

#include <map>

#include "formula/syntax.hpp"
#include "registry/registry.hpp"

namespace wgx::formula {

using Values = std::map<std::string, Value, std::less<>>;
// The names that every formula knows.
Values constants();

// The function of a call or a method. Raises, with the nearest name, if there is none.
const registry::Function& function_at(std::string_view source, const Syntax& call);

// Python's arithmetic on two plain numbers. `op` is the operator's text.
Value combine_numbers(std::string_view op, const Value& a, const Value& b);

}  // namespace wgx::formula
