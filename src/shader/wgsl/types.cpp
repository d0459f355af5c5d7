#include "shader/wgsl/types.hpp"

#include <algorithm>
#include <bit>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "core/strings.hpp"

namespace wgx::wgsl {
namespace {

using Kind = Type::Kind;

// Null if it names none. A vector's one-letter suffix counts as a name.
TypePtr scalar(std::string_view name) {
  static const auto* const table = new std::map<std::string_view, std::pair<const char*, DType>>{
      {"f32", {"f32", float32}}, {"f", {"f32", float32}},   {"f16", {"f16", float16}}, {"h", {"f16", float16}},
      {"i32", {"i32", int32}},   {"i", {"i32", int32}},     {"u32", {"u32", uint32}},  {"u", {"u32", uint32}},
      {"bool", {"bool", bool_}}, {"f64", {"f64", float64}}, {"i64", {"i64", int64}},   {"u64", {"u64", uint64}}};
  const auto found = table->find(name);
  if (found == table->end()) return nullptr;
  const auto [whole_name, dtype] = found->second;
  const std::uint64_t size = dtype == bool_ ? 4 : itemsize(dtype);
  return std::make_shared<Type>(Type{Kind::scalar, whole_name, size, size, 1, 1U << static_cast<unsigned>(dtype)});
}

// A count of 0 makes it open.
TypePtr sequence(Kind kind, std::string name, const TypePtr& element, std::uint64_t count) {
  const std::uint64_t stride = round_up(element->size, element->align);
  const std::uint64_t held = std::max<std::uint64_t>(count, 1);
  return std::make_shared<Type>(Type{.kind = kind,
                                     .name = std::move(name),
                                     .size = held * stride,
                                     .align = kind == Kind::vector ? std::bit_ceil(count) * stride : element->align,
                                     .numbers = held * element->numbers,
                                     .dtypes = element->dtypes,
                                     .has_atomic = element->has_atomic,
                                     .is_open = count == 0,
                                     .element = element,
                                     .count = count,
                                     .stride = stride});
}

bool is_width(char c) { return c >= '2' && c <= '4'; }

}  // namespace

std::optional<DType> Type::dtype() const {
  return std::has_single_bit(dtypes) ? std::optional(static_cast<DType>(std::countr_zero(dtypes))) : std::nullopt;
}

void Type::for_each_number(std::uint64_t offset, const std::function<void(DType, std::uint64_t)>& visit) const {
  if (kind == Kind::scalar) visit(static_cast<DType>(std::countr_zero(dtypes)), offset);
  for (std::uint64_t i = 0; i < count; ++i) element->for_each_number(offset + i * stride, visit);
  for (const Member& member : members) member.type->for_each_number(offset + member.offset, visit);
}

std::vector<Tokens> template_arguments(Tokens type) {
  return type.size() < 3 ? std::vector<Tokens>() : split(type.subspan(2, type.size() - 3), true);
}

TypePtr Types::resolve(Tokens type) {
  if (type.empty()) module_.fail_at(type.data() != nullptr ? *type.data() : module_.tokens.back(), "a type is missing");
  if (const auto found = known_.find(type[0].text); found != known_.end()) return found->second;
  if (++depth_ > max_nesting) module_.fail_at(type[0], "this type holds itself, or nests too deeply");
  const Declaration* declaration = module_.find(type[0].text);
  TypePtr result;
  if (declaration == nullptr) {
    result = built_in(type);
  } else if (declaration->kind == Declaration::Kind::alias || declaration->kind == Declaration::Kind::structure) {
    result = declaration->kind == Declaration::Kind::alias ? resolve(declaration->type) : structure(*declaration);
    known_[type[0].text] = result;
  }
  if (!result) module_.fail_at(type[0], text("{} is not a type that a buffer can hold", quote(spelling(type))));
  if (result->size > 0xffffffff) module_.fail_at(type[0], "this type is larger than the limit of 4 GiB");
  --depth_;
  return result;
}

TypePtr Types::of(const Declaration& declaration) {
  if (!declaration.type.empty()) return resolve(declaration.type);
  if (declaration.value.empty()) module_.fail_at(*declaration.name, "this needs a type");
  // An override takes the type of its default.
  const Token& first = declaration.value[0];
  if (first.is("true") || first.is("false")) return scalar("bool");
  if (constants_.evaluate(declaration.value).is_float) return scalar("f32");
  const auto is_unsigned = [&](const Token& token) {
    const Declaration* other = module_.find(token.text);
    return token.is("u32") || (token.kind == Token::Kind::number && token.text.ends_with('u')) ||
           (other != nullptr && !other->type.empty() && other->type[0].is("u32"));
  };
  return scalar(std::ranges::any_of(declaration.value, is_unsigned) ? "u32" : "i32");
}

TypePtr Types::built_in(Tokens type) {
  const std::string_view name = type[0].text;
  const std::vector<Tokens> arguments = template_arguments(type);
  const bool is_vector = name.starts_with("vec") && name.size() >= 4 && is_width(name[3]);
  const bool is_matrix =
      name.starts_with("mat") && name.size() >= 6 && is_width(name[3]) && name[4] == 'x' && is_width(name[5]);
  if (is_vector || is_matrix) {
    const TypePtr number = arguments.empty() ? scalar(name.substr(is_vector ? 4 : 6)) : resolve(arguments[0]);
    if (!number || number->kind != Kind::scalar) return nullptr;
    if (is_vector) return sequence(Kind::vector, spelling(type), number, name[3] - '0');
    return sequence(Kind::matrix, spelling(type), sequence(Kind::vector, "column", number, name[5] - '0'),
                    name[3] - '0');
  }
  if (arguments.empty()) return name.size() > 1 ? scalar(name) : nullptr;
  if (name != "array" && name != "atomic") return nullptr;
  const TypePtr element = resolve(arguments[0]);
  if (element->is_open) return nullptr;
  if (name == "atomic") {
    auto atomic = std::make_shared<Type>(*element);
    atomic->name = spelling(type);
    atomic->has_atomic = true;
    return atomic;
  }
  const std::uint32_t count = arguments.size() > 1 ? constants_.whole(arguments[1]) : 0;
  if (arguments.size() > 1 && count == 0) module_.fail_at(arguments[1][0], "an array cannot have 0 elements");
  return sequence(Kind::array, spelling(type), element, count);
}

TypePtr Types::structure(const Declaration& declaration) {
  if (declaration.fields.empty()) module_.fail_at(*declaration.name, "a struct needs a member");
  auto result = std::make_shared<Type>(Type{Kind::structure, std::string(declaration.name->text), 0, 1, 0});
  for (const Declaration& field : declaration.fields) {
    const TypePtr type = resolve(field.type);
    if (result->is_open || (type->is_open && type->kind == Kind::structure))
      module_.fail_at(*field.name, "only the last member of a buffer's own struct can be an array of open length");
    const auto at_least = [&](std::string_view attribute_name, std::uint64_t least) {
      const Attribute* attribute = field.attribute(attribute_name);
      return attribute != nullptr ? std::max<std::uint64_t>(least, constants_.whole(attribute->arguments)) : least;
    };
    const std::uint64_t align = at_least("align", type->align);
    result->members.push_back({std::string(field.name->text), type, round_up(result->size, align)});
    result->size = result->members.back().offset + at_least("size", type->size);
    result->align = std::max(result->align, align);
    result->numbers += type->numbers;
    result->dtypes |= type->dtypes;
    result->has_atomic = result->has_atomic || type->has_atomic;
    result->is_open = type->is_open;
  }
  result->size = round_up(result->size, result->align);
  return result;
}

}  // namespace wgx::wgsl
