#include "shader/wgsl/analysis.hpp"

#include <algorithm>
#include <bit>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "core/strings.hpp"
#include "shader/wgsl/built_ins.hpp"

namespace wgx::wgsl {
namespace {

using Kind = Node::Kind;

// In all of a shader's constants. Later ones are left to the compiler.
constexpr std::uint64_t most_numbers = 1U << 20U;

// From "vec3", "mat2x4f" and the like. Null for any other name. Without a suffix it has `scalar`.
TypePtr numeric_type(std::string_view name, TypePtr scalar) {
  const auto width = [&](std::size_t at) {
    return at < name.size() && name[at] >= '2' && name[at] <= '4' ? name[at] - '0' : 0;
  };
  const bool is_matrix = name.starts_with("mat") && width(5) > 0 && name[4] == 'x';
  if (width(3) == 0 || (!is_matrix && !name.starts_with("vec"))) return nullptr;
  if (const std::string_view suffix = name.substr(is_matrix ? 6 : 4); !suffix.empty())
    scalar = scalar_named(suffix == "h" ? "f16" : text("{}32", suffix));
  if (!scalar || scalar->kind != Type::Kind::scalar) return nullptr;
  if (!is_matrix) return vector_type(scalar, width(3));
  return sequence_type(Type::Kind::matrix, vector_type(scalar, width(5)), width(3));
}

// For vec3(...), mat2x2(...) and array(...), whose arguments give the rest of the type.
TypePtr inferred_type(std::string_view name, Values arguments) {
  TypePtr scalar = abstract_type(name.starts_with("mat"));
  if (!arguments.empty() && !name.starts_with("mat")) scalar = arguments[0].type;
  for (const Value& argument : arguments) scalar = common_scalar(scalar, argument.type);
  if (name != "array") return numeric_type(name, scalar);
  if (!scalar || arguments.empty() || arguments[0].type->is_open || arguments[0].type->kind == Type::Kind::texture)
    return nullptr;
  return sequence_type(Type::Kind::array, with_scalar(arguments[0].type, scalar), arguments.size());
}

bool is_pointer_type(const Node& type) {
  return type.exists() && unaliased(type).declaration == nullptr && unaliased(type).token->is("ptr");
}

}  // namespace

Analysis::Analysis(const Module& module, std::optional<Overrides> overrides)
    : module(module), overrides_(std::move(overrides)), facts_(module.nodes().size()) {
  for (const Node* item : module.in_order()) visit(*(item_ = item));
}

const Facts& Analysis::visit(const Node& node) {
  for (const Node& child : node.children) visit(child);
  Facts& facts = facts_[node.id] = facts_of(node);
  if (facts.type && facts.type->depth > max_nesting)
    module.fail_at(node, text("this type nests deeper than the limit of {}", max_nesting));
  if (facts.type && facts.type->size > UINT32_MAX) module.fail_at(node, "this type is larger than the limit of 4 GiB");
  if (!facts.is_const) facts.numbers = nullptr;
  if (!facts.is_const) facts.type = concrete(facts.type);
  if (facts.numbers && facts.numbers.use_count() == 1) numbers_ += facts.numbers->size();
  if (numbers_ > most_numbers) facts.numbers = nullptr;
  return facts;
}

// Beside a value that is not constant, only an operand's type matters.
Value Analysis::value_for(const Node& expression, bool is_const) const {
  const Facts& facts = (*this)[expression];
  return {facts.type, is_const ? facts.numbers : nullptr};
}

Facts Analysis::facts_of(const Node& node) {
  if (node.is_declaration()) return declared(node);
  const auto child = [&](std::size_t i) -> const Facts& { return (*this)[node[i]]; };
  switch (node.kind) {
    case Kind::literal: return {literal_value(*node.token), true};
    case Kind::name: return named(node);
    case Kind::call: return called(node);
    case Kind::group: return child(0);
    case Kind::index: return indexed(node);
    case Kind::unary:
      if (node.token->is_one_of("& *")) return {{child(0).type}, false, child(0).root, node.token->is("&")};
      return {unary_value(*node.token, child(0)), child(0).is_const};
    case Kind::binary: {
      const bool is_const = child(0).is_const && child(1).is_const;
      const bool is_decided = is_const && node.token->is_one_of("&& ||") && child(0).numbers && child(1).type &&
                              child(1).type->code == "bool" && (child(0)[0].value() != 0) == node.token->is("||");
      if (is_decided) return {binary_value(node.name(), child(0), child(0)), true};
      return {binary_value(node.name(), value_for(node[0], is_const), value_for(node[1], is_const)), is_const};
    }
    case Kind::member: {
      // Several components are a value, and no longer a place.
      const bool is_swizzle = child(0).type && child(0).type->kind == Type::Kind::vector && node.name().size() > 1;
      return {member_value(child(0), node.name()), child(0).is_const, is_swizzle ? nullptr : child(0).root};
    }
    case Kind::assignment: written.emplace(item_, child(0).root); return {};
    default: return {};
  }
}

Facts Analysis::declared(const Node& declaration) {
  if (declaration.kind == Kind::structure) return {{structure(declaration)}};
  const Facts& value = (*this)[declaration.value()];
  const TypePtr type = declaration.type().exists()          ? (*this)[declaration.type()].type
                       : declaration.kind == Kind::constant ? value.type
                                                            : concrete(value.type);
  const auto constant = [&](const Value& given) {
    const Value own = type ? converted(given, type) : Value();
    return Facts{{type, own.type && own.type->code == type->code ? own.numbers : nullptr}, true};
  };
  switch (declaration.kind) {
    case Kind::constant: return constant(value);
    case Kind::variable: return {{type}, false, type && type->kind == Type::Kind::texture ? nullptr : &declaration};
    case Kind::let: return {{type}, false, value.is_pointer ? value.root : nullptr, value.is_pointer};
    case Kind::field:
      return is_pointer_type(declaration.type()) ? Facts{{type}, false, &declaration, true} : Facts{{type}};
    case Kind::override_:
      if (!overrides_) return {{type}};
      if (const auto given = overrides_->find(declaration.name()); given != overrides_->end())
        return {computed(type, {}, [&](std::size_t) { return given->second; }), true};
      return value.is_const ? constant(value) : Facts{{type}};
    default: return {{type}};
  }
}

Facts Analysis::named(const Node& name) {
  if (name.declaration != nullptr) return (*this)[*name.declaration];
  const TypePtr type = built_in_type(name);
  if (!type || name.token->is("ptr")) return {{type}};
  auto spelled = std::make_shared<Type>(*type);
  spelled->name = spelling(name.tokens);
  return {{spelled}};
}

Facts Analysis::called(const Node& call) {
  const Node& callee = call[0];
  const auto is_const = [&](const Node& argument) { return (*this)[argument].is_const; };
  const bool takes_constants = std::ranges::all_of(call.arguments(), is_const);
  std::vector<Value> arguments;
  for (const Node& argument : call.arguments()) arguments.push_back(value_for(argument, takes_constants));
  if (callee.declaration != nullptr && callee.declaration->kind == Kind::function) {
    const std::vector<Node>& parameters = callee.declaration->fields();
    for (std::size_t k = 0; k < std::min(parameters.size(), arguments.size()); ++k) {
      if (written.contains({callee.declaration, &parameters[k]})) written.emplace(item_, (*this)[call[k + 1]].root);
      if (measured.contains({callee.declaration, &parameters[k]})) measured.emplace(item_, (*this)[call[k + 1]].root);
    }
    return (*this)[callee];
  }
  if (call.calls_built_in("arrayLength") && !arguments.empty()) measured.emplace(item_, (*this)[call[1]].root);
  TypePtr type = (*this)[callee].type;
  if (callee.declaration != nullptr && callee.declaration->kind != Kind::alias &&
      callee.declaration->kind != Kind::structure)
    return {};
  if (!type && callee.declaration == nullptr && callee.children.empty()) type = inferred_type(callee.name(), arguments);
  if (type) return {constructed(type, arguments), takes_constants};
  return {built_in_value(*call.token, callee.children.empty() ? nullptr : (*this)[callee[0]].type, arguments),
          takes_constants && is_constant_function(*call.token)};
}

Facts Analysis::indexed(const Node& index) const {
  const Facts& whole = (*this)[index[0]];
  const Facts& at = (*this)[index[1]];
  if (!whole.type || !whole.type->element || whole.type->kind == Type::Kind::texture) return {{}, false, whole.root};
  const TypePtr& element = whole.type->element;
  const bool is_inside = at.numbers && at.type->kind == Type::Kind::scalar && is_integer(at.type->lane()) &&
                         at[0].value() >= 0 && at[0].value() < static_cast<double>(whole.type->count);
  return {
      is_inside ? whole.part(element, static_cast<std::uint64_t>(at[0].value()) * element->numbers) : Value{element},
      whole.is_const && at.is_const, whole.root};
}

TypePtr Analysis::built_in_type(const Node& name) const {
  const TypePtr first = name.children.empty() ? nullptr : (*this)[name[0]].type;
  if (name.name().starts_with("texture_") || name.name().starts_with("sampler")) {
    const bool has_scalar = first && first->kind == Type::Kind::scalar;
    return std::make_shared<Type>(
        Type{.kind = Type::Kind::texture, .element = vector_type(has_scalar ? first : scalar_type(float32), 4)});
  }
  if (name.token->is("ptr")) return name.children.size() > 1 ? (*this)[name[1]].type : nullptr;
  if (name.token->is("array")) return first ? array_type(name) : nullptr;
  if (!name.token->is("atomic"))
    return scalar_named(name.name()) ? scalar_named(name.name()) : numeric_type(name.name(), first);
  if (!first || first->kind != Type::Kind::scalar) return nullptr;
  auto atomic = std::make_shared<Type>(*first);
  atomic->code = text("atomic<{}>", first->code);
  atomic->has_atomic = true;
  return atomic;
}

TypePtr Analysis::array_type(const Node& name) const {
  const TypePtr& element = (*this)[name[0]].type;
  if (element->is_open || element->kind == Type::Kind::texture) return nullptr;
  if (name.children.size() == 1) return sequence_type(Type::Kind::array, element, 0);
  // An override may size workgroup memory, and until it has a value any size will do.
  const bool is_bound = item_->kind == Kind::structure || item_->space() == "storage" || item_->space() == "uniform";
  const std::uint32_t count = (*this)[name[1]].is_const || is_bound ? whole(name[1]) : 1;
  if (count == 0) module.fail_at(name[1], "an array cannot have 0 elements");
  return sequence_type(Type::Kind::array, element, count);
}

TypePtr Analysis::structure(const Node& declaration) const {
  if (declaration.fields().empty()) module.fail_at(declaration, "a struct needs a member");
  auto result =
      std::make_shared<Type>(Type{Type::Kind::structure, std::string(declaration.name()), rewritten_name(declaration)});
  for (const Node& field : declaration.fields()) {
    const TypePtr& type = (*this)[field].type;
    if (!type || type->kind == Type::Kind::texture)
      module.fail_at(field.type(),
                     text("{} is not a type that a struct can hold", quote(spelling(field.type().tokens))));
    if (result->is_open || (type->is_open && type->kind == Type::Kind::structure))
      module.fail_at(field, "only the last member of a buffer's own struct can be an array of open length");
    const auto asked = [&](std::string_view name, std::uint64_t least) -> std::uint64_t {
      const Node* attribute = field.attribute(name);
      if (attribute == nullptr) return least;
      const std::uint32_t given = argument_of(*attribute);
      if (given < least || (name == "align" && !std::has_single_bit(given)))
        module.fail_at(*attribute,
                       text("this must be {}at least {}", name == "align" ? "a power of two, and " : "", least));
      return given;
    };
    result->add_member(std::string(field.name()), type, asked("size", type->size), asked("align", type->align));
  }
  result->size = round_up(result->size, result->align);
  return result;
}

std::uint32_t Analysis::whole(const Node& expression) const {
  const Facts& facts = (*this)[expression];
  if (facts.numbers && facts.type->kind == Type::Kind::scalar && is_integer(facts.type->lane()) &&
      facts[0].value() >= 0 && facts[0].value() <= UINT32_MAX)
    return static_cast<std::uint32_t>(facts[0].value());
  for_each_node(expression, [&](const Node& part) {
    for (const Node& name : part.kind == Kind::call ? part.arguments() : std::span(part.children)) {
      if (name.kind == Kind::name && name.declaration == nullptr && !(*this)[name].type)
        module.fail_at(name, text("nothing declares {}", quote(name.name())));
    }
  });
  if (expression.kind == Kind::name && expression.declaration == nullptr)
    module.fail_at(expression, text("nothing declares {}", quote(expression.name())));
  module.fail_at(expression, text("this must be a constant integer from 0 to {}{}", UINT32_MAX,
                                  literal_text(facts).empty() ? "" : text(", and is {}", literal_text(facts))));
}

std::uint32_t Analysis::argument_of(const Node& attribute) const {
  if (attribute.children.size() != 1) module.fail_at(attribute, "this takes one number");
  return whole(attribute[0]);
}

bool Analysis::points_to_part(const Node& expression) const {
  const Facts& own = (*this)[expression];
  return own.is_pointer && own.type && own.root != nullptr && own.type->code != (*this)[*own.root].type->code;
}

std::string rewritten_name(const Node& declaration) { return text("u{}_{}", declaration.id, declaration.name()); }

}  // namespace wgx::wgsl
