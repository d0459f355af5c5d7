// WGSL's types, laid out in memory by its rules.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "shader/wgsl/constants.hpp"
#include "wgx/dtype.hpp"

namespace wgx::wgsl {

struct Type;
using TypePtr = std::shared_ptr<const Type>;

struct Type {
  enum class Kind : std::uint8_t { scalar, vector, matrix, array, structure };

  struct Member {
    std::string name;
    TypePtr type;
    std::uint64_t offset;
  };

  Kind kind = Kind::scalar;
  std::string name;
  // An open array counts as one of one element.
  std::uint64_t size = 0;
  std::uint64_t align = 0;
  std::uint64_t numbers = 1;
  // A bit for each dtype among its scalars.
  unsigned dtypes = 0;
  bool has_atomic = false;
  // Whether it is, or ends in, an array whose length comes from the binding.
  bool is_open = false;

  // For a vector, a matrix or an array.
  TypePtr element{};
  std::uint64_t count = 0;
  std::uint64_t stride = 0;

  std::vector<Member> members{};

  [[nodiscard]] bool holds(DType dtype) const { return ((dtypes >> static_cast<unsigned>(dtype)) & 1U) != 0; }
  // Unset if it mixes them.
  [[nodiscard]] std::optional<DType> dtype() const;
  // Calls visit(dtype, offset) for each scalar, in order.
  void for_each_number(std::uint64_t offset, const std::function<void(DType, std::uint64_t)>& visit) const;
};

class Types {
 public:
  Types(const Module& module, Constants& constants) : module_(module), constants_(constants) {}

  TypePtr resolve(Tokens type);
  // For a variable, a constant or an override.
  TypePtr of(const Declaration& declaration);

 private:
  TypePtr built_in(Tokens type);
  TypePtr structure(const Declaration& declaration);

  const Module& module_;
  Constants& constants_;
  std::map<std::string_view, TypePtr> known_;
  int depth_ = 0;
};

// What stands in the template of `type`, if it has one.
std::vector<Tokens> template_arguments(Tokens type);

}  // namespace wgx::wgsl
