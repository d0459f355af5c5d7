// Expressions and types.
#include <algorithm>

#include "core/strings.hpp"
#include "shader/rewrite/writer.hpp"

namespace wgx::shader {
namespace {

using Kind = Node::Kind;

// Clamping takes NaN to 0. A store may round to float16 by truncating, so that is done here.
std::string stored_color(std::string_view format, bool clamps) {
  return text(
      R"((color: vec4f) -> vec4f {{
var words = bitcast<vec4u>(color);
{}{}return bitcast<vec4f>(words);
}})",
      clamps ? "words = select(min(words, vec4u(ONE)), vec4u(0), words > vec4u(INFINITY));\n" : "",
      format == "rgba16float"
          ? "words = select((words + 0x1000) & vec4u(0xffffe000), words, (words & vec4u(~SIGN)) >= vec4u(INFINITY));\n"
          : "");
}

}  // namespace

const TypePtr& Writer::type_of(const Node& node) const {
  if (!facts(node).type) module_.fail_at(node, "wgx cannot work out the type of this; it may not be standard WGSL");
  return facts(node).type;
}

Writer::Texts Writer::expressions(std::span<const Node> nodes) {
  Texts all;
  for (const Node& node : nodes) all.push_back(expression(node));
  return all;
}

std::string Writer::expression(const Node& node) {
  const TypePtr& type = facts(node).type;
  if (type && !type->is_abstract && (type->holds(float64) || type->holds(int64) || type->holds(uint64)) &&
      adapter_.arithmetic.longs == wgsl::Longs::lowered) {
    module_.fail_at(node, text("WGSL has no 64-bit types on {}, with the limits in force. Cast the data to 32 bits, or "
                               "use tensor functions, which have 64 everywhere",
                               device().name));
  }
  return mark(node.tokens[0]) + unmarked(node);
}

std::string Writer::unmarked(const Node& node) {
  const Facts& own = facts(node);
  // The compiler lacks some constant functions, and does others in too few bits.
  if (node.kind != Kind::literal && node.kind != Kind::name && (node.kind != Kind::call || !node.arguments().empty())) {
    if (std::string known = literal_text(own); !known.empty()) return known;
  }
  if (guards() && own.root != nullptr) {
    const Place place = place_of(node);
    return own.is_pointer ? text("&{}", direct(place)) : load(node, place);
  }
  switch (node.kind) {
    case Kind::text: module_.fail_at(node, "text in quotes can only be print's first argument, or assert's second");
    case Kind::name: return name(node);
    case Kind::call: return call(node);
    case Kind::group: return text("({})", expression(node[0]));
    case Kind::unary: return text("{} {}", node.name(), expression(node[0]));
    case Kind::member: {
      // Several components may be read through a pointer.
      const bool follows = guards() && facts(node[0]).is_pointer;
      return text("{}.{}{}", follows ? load(node[0], place_of(node[0])) : expression(node[0]), mark(*node.token),
                  node.name());
    }
    case Kind::index: {
      Place place{expression(node[0])};
      if (const auto index = guards() && !own.is_const ? checked_index(node, place) : std::nullopt)
        place.indices.push_back(*index);
      if (place.indices.empty()) return text("{}[{}]", place.start, expression(node[1]));
      // A helper can see a table outside functions, and gives a spare thread its 0.
      const bool is_table = node[0].kind == Kind::name && std::ranges::count(shader_.reached, node[0].declaration) > 0;
      return is_table && shader_.checks_bounds && shader_.threads_cooperate
                 ? guarded_call(place, "result = $", {}, {}, type_of(node)->code)
                 : direct(place);
    }
    case Kind::binary: {
      const std::string left = expression(node[0]);
      const auto right = [&] { return expression(node[1]); };
      if (node.token->is_one_of("&& ||")) return text("{} {} {}", left, node.name(), nested(node, right));
      if (!guards() || own.is_const) return text("{} {}{} {}", left, mark(*node.token), node.name(), right());
      const bool compares = node.token->is_one_of("== != < > <= >=");
      const TypePtr& result = type_of(node);
      return operation(node.name(),
                       compares ? with_scalar(result, common_scalar(type_of(node[0]), type_of(node[1]))) : result, left,
                       right());
    }
    default: return std::string(node.name());
  }
}

std::string Writer::name(const Node& node) {
  if (node.declaration != nullptr && is_written_out(facts(node))) return expression(node.declaration->value());
  // The compiler may take an alias of an array for another type.
  if (node.declaration != nullptr && node.declaration->kind == Kind::alias) return expression(unaliased(node));
  std::string own = node.declaration != nullptr ? rewritten_name(*node.declaration) : std::string(node.name());
  if (node.children.empty()) return own;
  Texts arguments = expressions(node.children);
  // A filter's output gets the format of the real texture.
  if (own == "texture_storage_2d" && !shader_.options.storage_format.empty())
    arguments[0] = shader_.options.storage_format;
  return text("{}<{}>", own, join(arguments));
}

std::string Writer::call(const Node& node) {
  if (node.calls_built_in("print assert"))
    module_.fail_at(node, text("{} is a statement, and gives no value", node.name()));
  if (guards() && !facts(node).is_const) {
    if (const auto found = depths_.find(node[0].declaration); found != depths_.end()) nest(node, found->second);
    if (node[0].declaration == nullptr && node.name().starts_with("atomic")) return atomic(node);
    if (std::optional<std::string> code = exact_math(node)) return *std::move(code);
    if (std::optional<std::string> code = call_with_pointers(node)) return *std::move(code);
  }
  if (std::optional<std::string> code = missing_built_in(node)) return *std::move(code);
  Texts arguments = expressions(node.arguments());
  // If its own format was unorm, what is stored is still clamped.
  const auto is_unorm = [](const Variable* slot) {
    return slot->kind == Variable::Kind::storage_texture && (*slot->written_type)[0].name().ends_with("unorm");
  };
  if (guards() && node.calls_built_in("textureStore")) {
    const std::string definition =
        stored_color(shader_.options.storage_format, std::ranges::any_of(shader_.slots, is_unorm));
    arguments.back() = text("{}({})", helper(definition), arguments.back());
  }
  // The compiler would leave the inner arrays' numbers as they are.
  const TypePtr& type = facts(node).type;
  const bool spells_type = node.calls_built_in("array") && node[0].children.empty() && type && !type->is_abstract;
  return text("{}({})", spells_type ? type->code : expression(node[0]), join(arguments));
}

}  // namespace wgx::shader
