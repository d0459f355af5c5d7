// A straight run of primitives over numbered variables: what a trace gives. Passes read one and write another.
#pragma once

#include "ir/primitive.hpp"

namespace wgx::ir {

// Each is set once: it is an input, or is the output of an equation.
using Variable = std::size_t;

struct Equation {
  Primitive primitive;
  std::vector<Variable> inputs;
  std::vector<Variable> outputs;
  // Where it runs. Devices are numbered as the function meets them.
  std::size_t device = 0;

  friend bool operator==(const Equation&, const Equation&) = default;
};

struct Function {
  // By variable.
  std::vector<Type> types;
  std::vector<Variable> inputs;
  std::vector<Equation> equations;
  std::vector<Variable> outputs;

  friend bool operator==(const Function&, const Function&) = default;
};

// For each variable, the one that it is written over, or else itself.
std::vector<Variable> earlier_versions(const Function& function);

// "float32(2, 3)".
std::string to_string(const Type& type);
// "reduce[reduction=sum, axes=1, again=false]". What the types of its outputs show is left out.
std::string to_string(const Primitive& primitive);
// A line for each equation.
std::string to_string(const Function& function);

}  // namespace wgx::ir
