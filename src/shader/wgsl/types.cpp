#include "shader/wgsl/types.hpp"

#include <algorithm>
#include <bit>

#include "core/fail.hpp"
#include "core/numbers.hpp"

namespace wgx::wgsl {
namespace {

using Kind = Type::Kind;

constexpr std::array<std::pair<std::string_view, DType>, 8> scalars{{{"f32", float32},
                                                                     {"i32", int32},
                                                                     {"u32", uint32},
                                                                     {"bool", bool_},
                                                                     {"f16", float16},
                                                                     {"f64", float64},
                                                                     {"i64", int64},
                                                                     {"u64", uint64}}};

TypePtr new_scalar(std::string_view name, DType dtype, bool is_abstract) {
  const std::uint64_t size = dtype == bool_ ? 4 : itemsize(dtype);
  return std::make_shared<Type>(Type{Kind::scalar, std::string(name), std::string(name), size, size, 1,
                                     1U << static_cast<unsigned>(dtype), is_abstract});
}

std::string sequence_code(Kind kind, const Type& element, std::uint64_t count) {
  if (kind == Kind::vector) return text("vec{}<{}>", count, element.code);
  if (kind == Kind::matrix) return text("mat{}x{}<{}>", count, element.count, element.element->code);
  return count == 0 ? text("array<{}>", element.code) : text("array<{}, {}>", element.code, count);
}

}  // namespace

std::optional<DType> Type::dtype() const { return std::has_single_bit(dtypes) ? std::optional(lane()) : std::nullopt; }

DType Type::lane() const { return static_cast<DType>(std::countr_zero(dtypes)); }

void Type::for_each_number(std::uint64_t offset, const std::function<void(DType, std::uint64_t)>& visit) const {
  if (kind == Kind::scalar) visit(lane(), offset);
  for (std::uint64_t i = 0; i < count; ++i) element->for_each_number(offset + i * stride, visit);
  for (const Member& member : members) member.type->for_each_number(offset + member.offset, visit);
}

// The size is not yet rounded up to the alignment.
void Type::add_member(std::string member, const TypePtr& type, std::uint64_t least_size, std::uint64_t least_align) {
  const std::uint64_t own_align = std::max(type->align, least_align);
  members.push_back({std::move(member), type, round_up(size, own_align), own_align});
  size = members.back().offset + std::max(type->size, least_size);
  align = std::max(align, own_align);
  numbers += type->numbers;
  dtypes |= type->dtypes;
  has_atomic = has_atomic || type->has_atomic;
  is_open = type->is_open;
  depth = std::max(depth, type->depth + 1);
}

TypePtr scalar_type(DType dtype) {
  return new_scalar(std::ranges::find(scalars, dtype, &decltype(scalars)::value_type::second)->first, dtype, false);
}

TypePtr abstract_type(bool is_float) {
  return is_float ? new_scalar("AbstractFloat", float64, true) : new_scalar("AbstractInt", int64, true);
}

TypePtr scalar_named(std::string_view name) {
  for (const auto& [known, dtype] : scalars) {
    if (known == name) return scalar_type(dtype);
  }
  return nullptr;
}

TypePtr sequence_type(Kind kind, const TypePtr& element, std::uint64_t count) {
  if (kind == Kind::vector && count == 1) return element;
  const std::uint64_t stride = round_up(element->size, element->align);
  const std::uint64_t held = std::max<std::uint64_t>(count, 1);
  const std::string code = sequence_code(kind, *element, count);
  return std::make_shared<Type>(Type{.kind = kind,
                                     .name = code,
                                     .code = code,
                                     .size = held * stride,
                                     .align = kind == Kind::vector ? std::bit_ceil(count) * stride : element->align,
                                     .numbers = held * element->numbers,
                                     .dtypes = element->dtypes,
                                     .is_abstract = element->is_abstract,
                                     .has_atomic = element->has_atomic,
                                     .is_open = count == 0,
                                     .depth = element->depth + 1,
                                     .element = element,
                                     .count = count,
                                     .stride = stride});
}

TypePtr innermost(const TypePtr& type) { return type->element ? innermost(type->element) : type; }

TypePtr with_scalar(const TypePtr& type, const TypePtr& scalar) {
  if (innermost(type)->code == scalar->code || type->kind == Kind::texture) return type;
  return type->element ? sequence_type(type->kind, with_scalar(type->element, scalar), type->count) : scalar;
}

TypePtr concrete(const TypePtr& type) {
  if (!type || !type->is_abstract) return type;
  // What frexp and modf give is a struct of abstract numbers.
  if (type->kind == Kind::structure) {
    auto result = std::make_shared<Type>(Type{type->kind, type->name, type->code});
    for (const Type::Member& member : type->members) result->add_member(member.name, concrete(member.type));
    return result;
  }
  return with_scalar(type, scalar_type(type->holds(float64) ? float32 : int32));
}

TypePtr common_scalar(const TypePtr& a, const TypePtr& b) {
  if (!a || !b) return nullptr;
  const auto converts = [](const Type& from, const Type& to) {
    if (from.code == to.code) return true;
    if (!from.is_abstract || from.kind != Kind::scalar || to.kind != Kind::scalar) return false;
    return from.holds(int64) ? !to.holds(bool_) : is_floating(to.lane());
  };
  const TypePtr x = innermost(a);
  const TypePtr y = innermost(b);
  return converts(*x, *y) ? y : converts(*y, *x) ? x : nullptr;
}

}  // namespace wgx::wgsl
