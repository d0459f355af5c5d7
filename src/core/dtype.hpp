// What follows from the table of dtypes, wgx/detail/dtypes.def.
#pragma once

#include <optional>

#include "wgx/dtype.hpp"

namespace wgx {

using detail::checked;
using detail::DTypeKind;
using detail::dtypes;
using detail::Lane;

constexpr DTypeKind kind_of(DType dtype) { return detail::info(dtype).kind; }
constexpr Lane lane_of(DType dtype) { return detail::info(dtype).lane; }

constexpr bool is_integer(DType dtype) {
  return kind_of(dtype) == DTypeKind::signed_ || kind_of(dtype) == DTypeKind::unsigned_;
}
constexpr bool is_inexact(DType dtype) { return kind_of(dtype) >= DTypeKind::floating; }

inline constexpr std::size_t lane_count = 6;

constexpr DType dtype_of(Lane lane) {
  return std::array{float32, int32, uint32, float64, int64, uint64}[static_cast<std::size_t>(lane)];
}
// Whether it has 64 bits.
constexpr bool is_long(Lane lane) { return lane >= Lane::f64; }
constexpr bool is_float(Lane lane) { return lane == Lane::f32 || lane == Lane::f64; }
constexpr bool is_signed(Lane lane) { return lane == Lane::i32 || lane == Lane::i64; }
constexpr int words_in(Lane lane) { return is_long(lane) ? 2 : 1; }

constexpr std::string_view name(Lane lane) {
  return std::array{"f32", "i32", "u32", "f64", "i64", "u64"}[static_cast<std::size_t>(lane)];
}

// The dtype that fills its lane, or its two.
constexpr DType widened(DType dtype) { return is_complex(dtype) ? dtype : dtype_of(lane_of(dtype)); }
// That of a complex number's parts. Any other is its own.
constexpr DType real_dtype(DType dtype) { return is_complex(dtype) ? dtype_of(lane_of(dtype)) : dtype; }

// The smallest of a kind with at least that many bytes, or else the largest.
constexpr DType dtype_of(DTypeKind kind, std::size_t bytes) {
  DType found = bool_;
  for (const DType dtype : dtypes) {
    if (kind_of(dtype) != kind) continue;
    found = dtype;
    if (itemsize(dtype) >= bytes) break;
  }
  return found;
}

// The row that has this name or code.
std::optional<DType> dtype_with(std::string_view detail::DTypeInfo::* column, std::string_view value);

// NumPy's dtype for two together: the smallest that holds the values of both, or else float64 or complex128.
constexpr DType promoted(DType a, DType b) {
  if (a == b || a == bool_) return b;
  if (a > b) return promoted(b, a);
  if (a == float16 && b == bfloat16) return float32;
  if (kind_of(a) == kind_of(b)) return b;
  if (is_complex(b)) return dtype_of(DTypeKind::complex, 2 * itemsize(promoted(a, real_dtype(b))));
  if (itemsize(b) > itemsize(a)) return b;
  return a == uint64 ? float64 : dtype_of(kind_of(b), 2 * itemsize(a));
}

}  // namespace wgx
