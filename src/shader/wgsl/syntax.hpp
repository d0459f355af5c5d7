// The syntax tree of a user's shader.
#pragma once

#include "shader/wgsl/tokens.hpp"

namespace wgx::wgsl {

struct Node {
  // Each comment gives the node's `token`, and then its children.
  enum class Kind : std::uint8_t {
    none,  // A part that was left out.
    list,
    attribute,  // Its name; arguments.
    directive,  // enable, requires or diagnostic.

    literal,
    text,    // In quotes.
    name,    // Its template's arguments. A type is one of these.
    call,    // The name; that name, and arguments.
    group,   // The expression in brackets.
    unary,   // The operator; its operand.
    binary,  // The operator; its operands.
    index,   // The bracket; what is indexed, and the index.
    member,  // Its name; what it is a member of.

    // Declarations. Their name; attributes, fields, type and value.
    alias,
    constant,
    override_,
    variable,
    let,
    structure,
    function,
    field,  // A member or a parameter.

    block,       // Statements.
    assignment,  // The operator, which may be ++ or --; the target, which is none for `_`, and the value.
    if_,         // Each condition and its block, and then the block of `else` if there is one.
    switch_,     // The selector, and clauses.
    clause,      // A list of values, in which none stands for `default`, and a block.
    loop,        // `loop`, `for` or `while`; the first statement, the condition, the body and the update.
    continuing,  // Statements. It ends the body of a `loop`.
    jump,        // break, continue, return or discard; its value or its condition.
    const_assert,
  };

  Kind kind = Kind::none;
  const Token* token = nullptr;
  std::vector<Node> children{};
  Tokens tokens{};
  // For a name: what declares it. Null if the shader does not.
  const Node* declaration = nullptr;
  // Its place in Module::nodes.
  std::size_t id = 0;

  [[nodiscard]] bool exists() const { return kind != Kind::none; }
  [[nodiscard]] bool is_declaration() const { return kind >= Kind::alias && kind <= Kind::field; }
  [[nodiscard]] std::string_view name() const { return token->text; }
  const Node& operator[](std::size_t i) const { return children[i]; }

  // Of a call.
  [[nodiscard]] std::span<const Node> arguments() const { return std::span(children).subspan(1); }
  [[nodiscard]] bool calls_built_in(std::string_view names) const {
    return kind == Kind::call && children[0].declaration == nullptr && token->is_one_of(names);
  }

  // Of a declaration.
  [[nodiscard]] const std::vector<Node>& attributes() const { return children[0].children; }
  // Members or parameters, or a variable's address space and access.
  [[nodiscard]] const std::vector<Node>& fields() const { return children[1].children; }
  [[nodiscard]] const Node& type() const { return children[2]; }
  // Or a function's body.
  [[nodiscard]] const Node& value() const { return children[3]; }
  // Null if it has none of that name.
  [[nodiscard]] const Node* attribute(std::string_view wanted) const {
    for (const Node& each : attributes()) {
      if (each.token->is(wanted)) return &each;
    }
    return nullptr;
  }
  // "storage", "uniform", "workgroup" and so on. "" for a texture, a sampler and what is no variable.
  [[nodiscard]] std::string_view space() const {
    return kind != Kind::variable || fields().empty() ? "" : fields()[0].name();
  }
};

inline bool is_read_write(const Node& variable) {
  return variable.fields().size() > 1 && variable.fields()[1].token->is("read_write");
}

// Calls visit(node) for the node and all that are under it.
template <class Visit>
void for_each_node(const Node& node, const Visit& visit) {
  visit(node);
  for (const Node& child : node.children) for_each_node(child, visit);
}

// The directives, declarations and assertions at the top of a shader. Raises ShaderError.
std::vector<Node> parse(const Source& source, Tokens tokens);

}  // namespace wgx::wgsl
