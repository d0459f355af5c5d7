// Writes WGSL from a syntax tree. Each file of this folder has one part of it.
#pragma once

#include "gpu/runtime/adapter.hpp"
#include "shader/rewrite/rewrite.hpp"

namespace wgx::shader {

using wgsl::Facts;
using wgsl::Node;
using wgsl::TypePtr;

// Memory that an expression stands for: a variable, and the members and indices that lead into it.
struct Place {
  struct Index {
    std::string value;  // As a u32.
    std::string length;
    std::uint32_t site;
    std::string after;  // The members and constant indices up to the next.
  };

  std::string start;
  std::vector<Index> indices;
  const Node* root = nullptr;  // The variable, or the parameter that points to one.

  void append(const std::string& step) { (indices.empty() ? start : indices.back().after) += step; }
};

// Of a variable, or of a parameter that points to one.
Place whole_place(const Node& root);

// The compiler has no constants of such a type, so each use gets the expression.
inline bool is_written_out(const Facts& facts) { return facts.is_const && facts.type && facts.type->is_nameless(); }

class Writer {
 public:
  Writer(const Shader& shader, const wgsl::Analysis& analysis, const Adapter& adapter)
      : shader_(shader), module_(shader.module), analysis_(analysis), adapter_(adapter) {}

  // declarations.cpp
  [[nodiscard]] Rewritten plain();
  [[nodiscard]] Rewritten guarded(const std::array<std::uint32_t, 3>& workgroup_size, const Twins& twins);

 private:
  using Texts = std::vector<std::string>;
  // Conditions, each with its block. The last condition may be null.
  using Chain = std::vector<std::pair<const Node*, const Node*>>;

  [[nodiscard]] bool guards() const { return guards_; }
  [[nodiscard]] const DeviceInfo& device() const { return adapter_.info; }
  [[nodiscard]] bool is_software() const { return guards_ && webgpu::may_be_software(device()); }
  [[nodiscard]] const Facts& facts(const Node& node) const { return analysis_[node]; }

  // declarations.cpp
  // A sign that the text after it comes from that token. finished() takes them out.
  static std::string mark(const wgsl::Token& token);
  [[nodiscard]] Rewritten finished(std::string code) const;
  [[nodiscard]] std::string directives() const;
  std::string item(const Node& node);
  std::string attributes(const Node& declaration);
  std::string structure(const Node& declaration);
  std::string function(const Node& declaration);
  std::string parameter(const Node& field);
  // All of a function after its name.
  std::string definition(const Node& declaration, const Texts& parameters);
  std::string global(const Node& variable);
  // `keyword name: type = value;`
  std::string named_value(std::string_view keyword, const Node& declaration);

  // entry.cpp
  std::string entry_point(const std::array<std::uint32_t, 3>& workgroup_size);
  std::string entry_argument(const Node& field, Texts& parameters);

  // statements.cpp
  std::string block(const Node& node);
  std::string statements(std::span<const Node> all);
  std::string statement(const Node& node);
  std::string assignment(const Node& node);
  std::string chain(const Chain& links);
  std::string switch_statement(const Node& node);
  std::string choice(const std::string& which, std::span<const Node* const> blocks, std::size_t first);
  std::string loop(const Node& node);
  [[nodiscard]] bool only_counts(const Node& loop) const;
  [[nodiscard]] bool leaves_on_fault(const Node& loop) const;
  std::string debugging_call(const Node& call);
  // Notes that the code being written is that much deeper in branches than the statement round it.
  void nest(const Node& node, int levels);
  void deepen(const Node& node) {
    ++depth_;
    nest(node, 0);
  }
  template <class Write>
  std::string nested(const Node& node, Write write) {
    deepen(node);
    std::string code = write();
    --depth_;
    return code;
  }

  // expressions.cpp
  std::string expression(const Node& node);
  std::string unmarked(const Node& node);
  std::string name(const Node& node);
  std::string call(const Node& node);
  Texts expressions(std::span<const Node> nodes);
  // Raises if it has none, since nothing could then be guarded.
  [[nodiscard]] const TypePtr& type_of(const Node& node) const;

  // places.cpp
  Place place_of(const Node& node);
  [[nodiscard]] std::optional<Place::Index> checked_index(const Node& node, const Place& whole);
  // Statements that evaluate its indices, after which it can be used any number of times.
  std::string settle(Place& place);
  // With each index noted if it is out of range, and then left to the compiler to clamp.
  std::string direct(const Place& place);
  std::string load(const Node& node, const Place& place);
  std::string store(const Node& target, const Place& place, const std::string& value);
  std::string atomic(const Node& call);
  [[nodiscard]] bool needs_guard(const Place& place, bool writes) const;
  // A call of a function that does `action` only if the indices are in range. `$` in it is the place.
  std::string guarded_call(const Place& place, const std::string& action, const Texts& types, const Texts& values,
                           const std::string& result);

  // pointers.cpp
  // To storage, workgroup or uniform memory. Such a function is written anew for each place that it is given.
  [[nodiscard]] bool takes_shared_pointer(const Node& item) const;
  [[nodiscard]] bool is_shared_pointer(const Node& field) const;
  // The name of the function in which those parameters stand for these places, whose indices it takes in their stead.
  std::string function_for(const Node& declaration, std::map<const Node*, Place> places);
  // Null unless it is a call of the user's function with such a pointer, or with one to a part of a variable.
  std::optional<std::string> call_with_pointers(const Node& call);

  // arithmetic.cpp
  // `type` is that of the operands, once abstract ones and scalars have been converted.
  std::string operation(std::string_view symbol, const TypePtr& type, const std::string& a, const std::string& b);
  // Null unless it is a built-in that the math library must do.
  std::optional<std::string> exact_math(const Node& call);
  // The same for those that the compiler lacks, in whole or in part.
  std::optional<std::string> missing_built_in(const Node& call);
  // A call of a function that gives `body`, of the scalars x0, x1 and so on, for each component.
  std::string for_each_component(const TypePtr& type, const TypePtr& result, const std::string& body,
                                 const Texts& arguments);
  // The name of a function with that signature and body, which is written once.
  std::string helper(const std::string& definition);

  const Shader& shader_;
  const wgsl::Module& module_;
  const wgsl::Analysis& analysis_;
  Adapter adapter_;
  bool guards_ = false;                               // Not in the plain text.
  std::map<std::string, std::string> helpers_;        // The name of each definition.
  std::map<const Node*, Place> pointers_;             // Each `let` of a pointer only stands for its place.
  std::map<std::string, std::string> functions_for_;  // The name of each function with its places.
  std::map<const Node*, const Node*> twins_;
  std::set<std::string> declarations_;  // That helpers need.
  std::size_t temporaries_ = 0;
  bool reports_ = false;
  bool has_loops_ = false;
  int depth_ = 0;
  int deepest_ = 0;                    // In this function.
  std::map<const Node*, int> depths_;  // Of each function.
  std::set<const Node*> steering_loops_;
};

}  // namespace wgx::shader
