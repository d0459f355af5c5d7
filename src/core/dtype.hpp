// What follows from the table of dtypes, wgx/detail/dtypes.def.
#pragma once

#include <limits>
#include <optional>

#include "wgx/dtype.hpp"

namespace wgx {

using detail::checked;
using detail::DTypeKind;
using detail::dtypes;
using detail::Lane;

constexpr DTypeKind kind_of(DType dtype) { return detail::info(dtype).kind; }
constexpr Lane lane_of(DType dtype) { return detail::info(dtype).lane; }

constexpr DType dtype_of(Lane lane) { return std::array{float32, int32, uint32}[static_cast<std::size_t>(lane)]; }
// The dtype that fills its lane.
constexpr DType widened(DType dtype) { return dtype_of(lane_of(dtype)); }

// As WGSL names it.
constexpr std::string_view name(Lane lane) { return std::array{"f32", "i32", "u32"}[static_cast<std::size_t>(lane)]; }

std::optional<DType> dtype_named(std::string_view name);

// The dtype that two are combined in. Unset if no dtype holds both.
constexpr std::optional<DType> promoted(DType a, DType b) {
  if (kind_of(a) == kind_of(b)) return itemsize(a) < itemsize(b) ? b : a;
  if (kind_of(a) > kind_of(b)) return promoted(b, a);
  const bool needs_sign = kind_of(a) == DTypeKind::unsigned_ && kind_of(b) == DTypeKind::signed_;
  return needs_sign && itemsize(a) >= itemsize(b) ? std::nullopt : std::optional(b);
}

struct ValueRange {
  double lowest;
  double highest;
};

// Floats reach the infinities.
constexpr ValueRange range_of(DType dtype) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (is_floating(dtype)) return {-infinity, infinity};
  const auto count = static_cast<double>(dtype == bool_ ? 2 : std::uint64_t{1} << (8 * itemsize(dtype)));
  return kind_of(dtype) == DTypeKind::signed_ ? ValueRange{-count / 2, count / 2 - 1} : ValueRange{0, count - 1};
}

// A value that the dtype holds, as its lane does.
std::uint32_t lane_bits(double value, DType dtype);

}  // namespace wgx
