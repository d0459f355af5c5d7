// What each expression of a shader is: its type, its value if that is constant, and the memory that it stands for.
#pragma once

#include <set>

#include "shader/wgsl/module.hpp"
#include "shader/wgsl/values.hpp"

namespace wgx::wgsl {

// Values for a module's overrides, by name.
using Overrides = std::map<std::string, double, std::less<>>;

// Of an expression, a type or a declaration.
struct Facts : Value {
  bool is_const = false;
  // For a reference or a pointer: the variable, or the pointer parameter. The type is that of what lies there.
  const Node* root = nullptr;
  bool is_pointer = false;
};

class Analysis {
 public:
  // With `overrides`, one that has a value or a default counts as a constant. Raises if a type cannot be laid out.
  Analysis(const Module& module, std::optional<Overrides> overrides);

  const Facts& operator[](const Node& node) const { return facts_[node.id]; }
  // The value of what must be an integer from 0 to 2^32 - 1.
  [[nodiscard]] std::uint32_t whole(const Node& expression) const;
  // The same for an attribute's one argument.
  [[nodiscard]] std::uint32_t argument_of(const Node& attribute) const;
  // Whether it is a pointer to a member or an element, and not to a whole variable.
  [[nodiscard]] bool points_to_part(const Node& expression) const;

  const Module& module;
  // Each function with the variables and pointer parameters that it writes, and with those whose arrayLength it takes.
  using Uses = std::set<std::pair<const Node*, const Node*>>;
  Uses written;
  Uses measured;

 private:
  const Facts& visit(const Node& node);
  Facts facts_of(const Node& node);
  Facts declared(const Node& declaration);
  Facts named(const Node& name);
  Facts called(const Node& call);
  [[nodiscard]] Facts indexed(const Node& index) const;
  [[nodiscard]] Value value_for(const Node& expression, bool is_const) const;
  [[nodiscard]] TypePtr built_in_type(const Node& name) const;
  [[nodiscard]] TypePtr array_type(const Node& name) const;
  [[nodiscard]] TypePtr structure(const Node& declaration) const;

  std::optional<Overrides> overrides_;
  std::vector<Facts> facts_;
  std::uint64_t numbers_ = 0;  // In all constants so far.
  const Node* item_ = nullptr;
};

// What a rewritten shader calls a declaration. No two have one name, and none hides a built-in.
std::string rewritten_name(const Node& declaration);

}  // namespace wgx::wgsl
