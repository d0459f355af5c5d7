// Small pieces of arithmetic that several layers need.
#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

#include "core/dtype.hpp"

namespace wgx {

// Of one array, with room to pad it. It matters where addresses have 32 bits, as in a browser.
inline constexpr std::uint64_t most_host_bytes = PTRDIFF_MAX / 2 + 1;

template <std::integral T>
constexpr T ceil_div(T a, std::type_identity_t<T> b) {
  return (a + b - 1) / b;
}

template <std::integral T>
constexpr T round_up(T a, std::type_identity_t<T> multiple) {
  return ceil_div(a, multiple) * multiple;
}

// The smallest power of two that is at least `a`.
constexpr std::int64_t power_of_two_above(std::int64_t a) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(a)));
}

// wgx's cast from a float to an integer: truncate, saturate, and NaN gives 0.
template <std::integral T>
T saturate(double value) {
  if (std::isnan(value)) return 0;
  if (value <= static_cast<double>(std::numeric_limits<T>::min())) return std::numeric_limits<T>::min();
  if (value >= static_cast<double>(std::numeric_limits<T>::max())) return std::numeric_limits<T>::max();
  return static_cast<T>(value);
}

}  // namespace wgx
