// The elementwise ops, as the tables list them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/dtype.hpp"

namespace wgx::ir {

enum class Op : std::uint8_t {
#define WGX_OP(name, ...) name,
#include "ir/all_ops.def"
#undef WGX_OP
};

inline constexpr std::size_t max_arity = 4;

// Which dtype an op works in, given the one that its arguments promote to, and which it gives.
enum class Rule : std::uint8_t {
  any,         // That dtype.
  no_bool,     // The same, but bool is an error.
  number,      // The same, but bool becomes int8.
  floating,    // Integers and bool become floats.
  bits,        // Floats are an error.
  integer,     // Floats are an error, and bool becomes int8.
  comparison,  // Gives bool.
  float_test,  // Works as `floating`, and gives bool.
  logical,     // Each argument becomes bool.
  choice,      // The first argument becomes bool, and the rest are as `any`.
  random,      // Takes uint32.
};

struct OpInfo {
  std::string_view name;
  std::size_t arity;
  std::string_view parameters;
  Rule rule;
  int cost;  // Roughly in additions, and no less than the turns of its loops. Kernels unroll only cheap programs.
  std::string_view summary;
  std::string_view float_wgsl;
  std::string_view integer_wgsl;
  std::string_view double_wgsl;
  std::string_view long_wgsl;

  // For the lane of its last argument.
  [[nodiscard]] constexpr std::string_view wgsl(Lane lane) const {
    if (is_long(lane)) return is_float(lane) ? double_wgsl : long_wgsl;
    return is_float(lane) ? float_wgsl : integer_wgsl;
  }
  // Whether it is defined where its last argument has this lane.
  [[nodiscard]] constexpr bool takes(Lane lane) const {
    if (rule == Rule::logical || rule == Rule::random) return lane == Lane::u32;
    return !wgsl(lane).empty();
  }
};

inline constexpr std::array op_table{
#define WGX_OP(name, arity, parameters, rule, ...) OpInfo{#name, arity, parameters, Rule::rule, __VA_ARGS__},
#include "ir/all_ops.def"
#undef WGX_OP
};

constexpr const OpInfo& info(Op op) { return op_table[static_cast<std::size_t>(op)]; }

// The op that casts to a dtype.
constexpr Op cast_to(DType dtype) {
  constexpr std::array casts{
#define WGX_DTYPE(id, ...) Op::to_##id,
#include "wgx/detail/dtypes.def"
  };
  return casts[static_cast<std::size_t>(checked(dtype))];
}

constexpr bool is_cast(Op op) { return op >= cast_to(dtypes.front()) && op <= cast_to(dtypes.back()); }
constexpr bool is_public(Op op) { return op < cast_to(dtypes.front()); }

}  // namespace wgx::ir
