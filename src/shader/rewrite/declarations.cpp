// The top of a shader.
#include <algorithm>
#include <charconv>

#include "core/strings.hpp"
#include "shader/rewrite/steering.hpp"
#include "shader/rewrite/writer.hpp"

namespace wgx::shader {
namespace {

using Kind = Node::Kind;

// No token holds it.
constexpr char mark_sign = '\1';

// Whether it makes the compiler's complaint about subgroups in branches less than an error.
bool filters_subgroups(const Node& item) {
  return !std::ranges::search(item.tokens, std::array{"diagnostic", "(", "", ",", "subgroup_uniformity"},
                              [](const wgsl::Token& token, std::string_view word) {
                                return word.empty() ? !token.is("error") : token.is(word);
                              })
              .empty();
}

}  // namespace

std::string Writer::mark(const wgsl::Token& token) { return text("{0}{1}{0}", mark_sign, token.at); }

Rewritten Writer::finished(std::string code) const {
  for (const std::string& each : declarations_) code += each;
  for (const auto& [definition, own_name] : helpers_) code += text("fn {}{}\n", own_name, definition);
  std::string_view marked = code;
  Rewritten result{.reports = reports_};
  for (std::size_t sign = 0; (sign = marked.find(mark_sign)) != std::string_view::npos;) {
    result.text += marked.substr(0, sign);
    marked.remove_prefix(sign + 1);
    Rewritten::Mark& added = result.marks.emplace_back(Rewritten::Mark{result.text.size(), 0});
    marked.remove_prefix(std::from_chars(&marked.front(), &marked.back(), added.origin).ptr - marked.data() + 1);
  }
  result.text += marked;
  return result;
}

std::string Writer::directives() const {
  std::string code;
  for (const Node& node : module_.items()) {
    if (node.kind != Kind::directive || filters_subgroups(node)) continue;
    if (!node.token->is("enable")) code += text("{}{};\n", mark(*node.token), spelling(node.tokens));
    for (const wgsl::Token& wanted : node.tokens.subspan(1)) {
      // The runtime sees to subgroups.
      if (node.token->is("enable") && !wanted.is_one_of(", subgroups"))
        code += text("enable {}{};\n", mark(wanted), wanted.text);
    }
  }
  // Attributes are not passed on, so a filter anywhere holds everywhere.
  if (std::ranges::any_of(module_.items(), filters_subgroups)) code += "diagnostic(off, subgroup_uniformity);\n";
  return code;
}

Rewritten Writer::plain() {
  std::string code = directives();
  for (const Node& node : module_.items()) {
    const bool draws =
        node.kind == Kind::function && (node.attribute("vertex") != nullptr || node.attribute("fragment") != nullptr);
    if (node.kind != Kind::directive && !draws) code += item(node);
  }
  return finished(std::move(code));
}

Rewritten Writer::guarded(const std::array<std::uint32_t, 3>& workgroup_size, const Twins& twins) {
  for (const auto& [later, earlier] : twins)
    twins_[shader_.slots[later]->declaration] = shader_.slots[earlier]->declaration;
  guards_ = true;
  steering_loops_ = loops_that_steer(shader_, analysis_);
  std::string code = directives();
  for (const Node* node : shader_.reached) {
    if (node->kind != Kind::variable && !takes_shared_pointer(*node)) code += item(*node);
  }
  // These need to know whether there is a Report.
  code += entry_point(workgroup_size);
  for (const Node* node : shader_.reached) {
    if (node->kind == Kind::variable) code += item(*node);
  }
  Rewritten result = finished(std::move(code));
  result.text =
      wgsl::link(std::move(result.text), {adapter_.arithmetic.longs, false, adapter_.arithmetic.assumes_finite});
  return result;
}

std::string Writer::item(const Node& node) {
  const std::string start = mark(node.tokens[0]);
  switch (node.kind) {
    case Kind::structure: return start + structure(node);
    case Kind::function: return start + function(node);
    case Kind::variable: return start + global(node);
    case Kind::alias: return text("{}alias {} = {};\n", start, rewritten_name(node), expression(node.type()));
    case Kind::override_:
      if (!facts(node).is_const) return start + attributes(node) + named_value("override", node);
      if (facts(node).numbers)
        return text("{}const {} = {};\n", start, rewritten_name(node), literal_text(facts(node)));
      return text("{}const {}: {} = {};\n", start, rewritten_name(node), type_of(node)->code, expression(node.value()));
    default: return statement(node);
  }
}

std::string Writer::attributes(const Node& declaration) {
  std::string code;
  for (const Node& each : declaration.attributes()) {
    if (guards() || each.token->is_one_of("group binding align")) continue;
    code += text("{}@{}{} ", mark(*each.token), each.name(),
                 each.children.empty() ? "" : text("({})", join(expressions(each.children))));
  }
  return code;
}

// The compiler forgets that a struct is as aligned as its members' attributes say, so each member is told.
std::string Writer::structure(const Node& declaration) {
  std::string code = text("struct {}{} {{\n", mark(*declaration.token), rewritten_name(declaration));
  const Type::Member* member = facts(declaration).type->members.data();
  for (const Node& field : declaration.fields()) {
    if (member->type->kind >= Type::Kind::array || member->align != member->type->align)
      code += text("@align({}) ", member->align);
    if (const Node* size = field.attribute("size"); size != nullptr && guards())
      code += text("@size({}) ", analysis_.argument_of(*size));
    code += text("{}{}{}: {},\n", attributes(field), mark(*field.token), field.name(), expression(field.type()));
    ++member;
  }
  return code + "}\n";
}

std::string Writer::function(const Node& declaration) {
  Texts parameters;
  for (const Node& field : declaration.fields()) parameters.push_back(parameter(field));
  return text("{}fn {}{}{}\n", attributes(declaration), mark(*declaration.token), rewritten_name(declaration),
              definition(declaration, parameters));
}

std::string Writer::parameter(const Node& field) {
  return text("{}{}{}: {}", attributes(field), mark(*field.token), rewritten_name(field), expression(field.type()));
}

std::string Writer::definition(const Node& declaration, const Texts& parameters) {
  const std::pair outer{std::exchange(depth_, 0), deepest_};
  deepest_ = 0;
  std::string body = statements(declaration.value().children);
  // check_rules() has seen that the end is not reached, but the compiler cannot, and a fault may end a loop. Where Tint
  // can, it would warn of the return.
  if (const TypePtr& result = facts(declaration).type)
    body = text("if (true) {{\n{}}}\nreturn {}();\n", body, result->code);
  depths_[&declaration] = deepest_;
  std::tie(depth_, deepest_) = outer;
  return text("({}){} {{\n{}}}", join(parameters),
              declaration.type().exists() ? " -> " + expression(declaration.type()) : "", body);
}

// What is bound is renumbered into one group, so that any numbers work on any device.
std::string Writer::global(const Node& variable) {
  std::string qualifiers = join(expressions(variable.fields()));
  const auto found = std::ranges::find(shader_.variables, &variable, &Variable::declaration);
  std::string numbers;
  if (found != shader_.variables.end()) {
    auto binding = static_cast<std::size_t>(found - shader_.variables.begin());
    if (guards()) {
      binding = std::ranges::find(shader_.slots, &*found) - shader_.slots.begin();
      if (found->kind == Variable::Kind::storage) qualifiers = found->written ? "storage, read_write" : "storage";
      if (found->kind != Variable::Kind::storage) binding += (reports_ ? 1 : 0) + (shader_.prints.empty() ? 0 : 1);
    }
    numbers = text("@group(0) @binding({}) ", binding);
  }
  return numbers + attributes(variable) +
         named_value(qualifiers.empty() ? "var" : text("var<{}>", qualifiers), variable);
}

std::string Writer::named_value(std::string_view keyword, const Node& declaration) {
  return text("{} {}{}{}{};\n", keyword, mark(*declaration.token), rewritten_name(declaration),
              declaration.type().exists() ? ": " + expression(declaration.type()) : "",
              declaration.value().exists() ? " = " + expression(declaration.value()) : "");
}

Rewritten plain_text(const Shader& shader, const wgsl::Analysis& analysis, const Adapter& adapter) {
  return Writer(shader, analysis, adapter).plain();
}

Rewritten guarded_text(const Shader& shader, const wgsl::Analysis& analysis, const Adapter& adapter,
                       const std::array<std::uint32_t, 3>& workgroup_size, const Twins& twins) {
  return Writer(shader, analysis, adapter).guarded(workgroup_size, twins);
}

}  // namespace wgx::shader
