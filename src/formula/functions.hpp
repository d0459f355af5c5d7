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

// Collects the functions.
class Table {
 public:
  // `parameters` is as in Python: "x, axis=None".
  void add(std::string_view name, std::string_view parameters, std::string_view summary,
           std::function<Value(const Call&)> run) {
    FunctionInfo info{std::string(name), family, {}, std::string(summary)};
    while (!parameters.empty()) {
      const std::string_view one = parameters.substr(0, parameters.find(", "));
      parameters.remove_prefix(std::min(one.size() + 2, parameters.size()));
      const std::size_t equals = one.find('=');
      info.parameters.push_back({std::string(one.substr(0, equals))});
      if (equals != std::string_view::npos) info.parameters.back().default_value = one.substr(equals + 1);
    }
    functions.push_back({std::move(info), std::move(run)});
  }

  std::string family;
  std::vector<Function> functions;
};

// The families scan, count, order, mask and index.
void add_routines(Table& t);
// The families conv and nets.
void add_nets(Table& t);

// In the order of their families.
const std::vector<Function>& all_functions();

// Null if there is none.
const Function* find_function(std::string_view name);

struct Syntax;

// The function of a call or a method. Raises, with the nearest name, if there is none.
const Function& function_at(std::string_view source, const Syntax& call);

using Values = std::map<std::string, Value, std::less<>>;

// The names that every formula knows.
Values constants();

}  // namespace wgx::formula
