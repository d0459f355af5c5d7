// WGSL's types, laid out in memory by its rules.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wgx/dtype.hpp"

namespace wgx::wgsl {

struct Type;
using TypePtr = std::shared_ptr<const Type>;

struct Type {
  enum class Kind : std::uint8_t { scalar, vector, matrix, array, structure, texture };

  struct Member {
    std::string name;
    TypePtr type;
    std::uint64_t offset;
    std::uint64_t align;
  };

  Kind kind = Kind::scalar;
  // As the user wrote it.
  std::string name;
  // As a rewritten shader writes it. Two types are the same if these are.
  std::string code;
  // An open array counts as one of one element.
  std::uint64_t size = 0;
  std::uint64_t align = 1;
  std::uint64_t numbers = 0;
  // A bit for each dtype among its scalars. Abstract numbers are int64 or float64.
  unsigned dtypes = 0;
  bool is_abstract = false;
  bool has_atomic = false;
  // Whether it is, or ends in, an array whose length comes from the binding.
  bool is_open = false;
  int depth = 0;

  // For a vector, a matrix or an array. A texture's is its texel.
  TypePtr element{};
  std::uint64_t count = 0;
  std::uint64_t stride = 0;

  std::vector<Member> members{};

  [[nodiscard]] bool holds(DType dtype) const { return ((dtypes >> static_cast<unsigned>(dtype)) & 1U) != 0; }
  // Unset if it mixes them.
  [[nodiscard]] std::optional<DType> dtype() const;
  // Whether it is what a built-in such as frexp gives, which has no name in WGSL.
  [[nodiscard]] bool is_nameless() const { return kind == Kind::structure && code == name; }
  // For one that does not mix them.
  [[nodiscard]] DType lane() const;
  [[nodiscard]] bool is_scalar_or_vector() const { return kind <= Kind::vector; }
  // Calls visit(dtype, offset) for each scalar, in order.
  void for_each_number(std::uint64_t offset, const std::function<void(DType, std::uint64_t)>& visit) const;
  // `least_size` and `least_align` are those of its attributes.
  void add_member(std::string member, const TypePtr& type, std::uint64_t least_size = 0, std::uint64_t least_align = 0);
};

TypePtr scalar_type(DType dtype);
TypePtr abstract_type(bool is_float);
// Null if it names none.
TypePtr scalar_named(std::string_view name);
// A count of 0 makes an array open, and one of 1 makes a vector its element.
TypePtr sequence_type(Type::Kind kind, const TypePtr& element, std::uint64_t count);
inline TypePtr vector_type(const TypePtr& scalar, std::uint64_t count) {
  return sequence_type(Type::Kind::vector, scalar, count);
}

// What is left under all vectors, matrices and arrays.
TypePtr innermost(const TypePtr& type);
// The same shape round another scalar.
TypePtr with_scalar(const TypePtr& type, const TypePtr& scalar);
// With i32 and f32 for abstract numbers. Null stays null.
TypePtr concrete(const TypePtr& type);
// The innermost type that both convert to by themselves, or null.
TypePtr common_scalar(const TypePtr& a, const TypePtr& b);

}  // namespace wgx::wgsl
