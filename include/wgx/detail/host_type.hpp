#pragma once

#include <concepts>
#include <cstdint>

#include "wgx/dtype.hpp"

namespace wgx::detail {

/// An integer that can be a size, an axis or an index.
template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

template <class T>
concept Element =
    (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::same_as<T, Half> || std::same_as<T, BFloat16> || Complex<T>;

template <Element T>
constexpr DType dtype_for() {
  if (std::same_as<T, BFloat16>) return bfloat16;
  DTypeKind kind = std::is_signed_v<T> ? DTypeKind::signed_ : DTypeKind::unsigned_;
  if (!std::integral<T>) kind = Complex<T> ? DTypeKind::complex : DTypeKind::floating;
  if (std::same_as<T, bool>) kind = DTypeKind::boolean;
  std::size_t row = 0;
  while (dtype_table[row].kind != kind || dtype_table[row].bytes != sizeof(T)) ++row;
  return static_cast<DType>(row);
}

}  // namespace wgx::detail
