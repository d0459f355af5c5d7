#pragma once

#include <concepts>
#include <cstdint>

#include "wgx/dtype.hpp"

namespace wgx::detail {

/// An integer that can be a size, an axis or an index.
template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

/// What host memory and files may hold. The first six are the dtypes, in their order.
enum class HostType : std::uint8_t {
  bool_,
  uint8,
  int32,
  uint32,
  float16,
  float32,
  int8,
  int16,
  uint16,
  int64,
  uint64,
  bfloat16,
  float64
};

template <class T>
concept Element = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::same_as<T, Half>;

template <Element T>
constexpr HostType host_type_of() {
  constexpr bool has_sign = std::is_signed_v<T>;
  if (std::same_as<T, bool>) return HostType::bool_;
  if (std::same_as<T, Half>) return HostType::float16;
  if (std::floating_point<T>) return sizeof(T) == 4 ? HostType::float32 : HostType::float64;
  if (sizeof(T) == 1) return has_sign ? HostType::int8 : HostType::uint8;
  if (sizeof(T) == 2) return has_sign ? HostType::int16 : HostType::uint16;
  if (sizeof(T) == 4) return has_sign ? HostType::int32 : HostType::uint32;
  return has_sign ? HostType::int64 : HostType::uint64;
}

}  // namespace wgx::detail
