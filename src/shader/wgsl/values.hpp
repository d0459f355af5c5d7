// The types of expressions, and the values of constant ones, by the specification's rules. Whatever breaks a rule has
// no type or no value here, and the compiler says what is wrong with it.
#pragma once

#include <span>

#include "shader/wgsl/tokens.hpp"
#include "shader/wgsl/types.hpp"

namespace wgx::wgsl {

using Numbers = std::vector<Scalar>;
using MaybeNumber = std::optional<Scalar>;

// Larger constants are left to the compiler.
inline constexpr std::uint64_t max_constant_numbers = 4096;

struct Value {
  TypePtr type{};
  // All its scalars, in order. Null unless they are known.
  std::shared_ptr<const Numbers> numbers{};

  // A scalar stands for each number of a vector.
  [[nodiscard]] Scalar operator[](std::size_t i) const { return (*numbers)[numbers->size() == 1 ? 0 : i]; }
  // An element or a member, which starts at that number.
  [[nodiscard]] Value part(const TypePtr& part_type, std::uint64_t first) const;
};

using Values = std::span<const Value>;

// Its numbers are make(i), if those of all `inputs` are known and each result fits the type.
Value computed(const TypePtr& type, Values inputs, const std::function<MaybeNumber(std::size_t)>& make);

Value literal_value(const Token& token);
// As an abstract value becomes one with that scalar. One that cannot has no type.
Value converted(const Value& value, const TypePtr& scalar);
// Each with the scalar that they have in common.
std::vector<Value> in_common(Values values);
// type(arguments), for a type that is written in full.
Value constructed(const TypePtr& type, Values arguments);

Value unary_value(const Token& symbol, const Value& operand);
Value binary_value(std::string_view symbol, const Value& left, const Value& right);
// The sum of the products of their numbers.
Value dot_value(const Value& a, const Value& b);
// A member of a struct, or components of a vector.
Value member_value(const Value& whole, std::string_view name);

// WGSL for a known value that holds no struct, or "".
std::string literal_text(const Value& value);

}  // namespace wgx::wgsl
