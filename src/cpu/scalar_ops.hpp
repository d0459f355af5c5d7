// Ops on one element, where vectors would not pay. They match src/gpu/codegen/math/.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>

namespace wgx::cpu::scalar {

template <std::floating_point T>
T remainder(T a, T b) {
  const T rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(T{0}, b);
  return std::signbit(rest) != std::signbit(b) ? rest + b : rest;
}

// As Python's: consistent with remainder, where floor(a / b) would not be.
template <std::floating_point T>
T floor_divide(T a, T b) {
  if (b == 0) return a / b;
  const T rest = std::fmod(a, b);
  const bool borrows = rest != 0 && std::signbit(rest) != std::signbit(b);
  const T near = (a - rest) / b - (borrows ? 1 : 0);
  if (near == 0) return std::signbit(a) != std::signbit(b) ? -T{0} : T{0};
  const T below = std::floor(near);
  return near - below > 0.5F ? below + 1 : below;
}

template <std::unsigned_integral W>
inline constexpr W top_bit = W{1} << (8 * sizeof(W) - 1);

// These take a float's bits.
template <std::unsigned_integral W>
bool is_nan(W word) {
  return (word & ~top_bit<W>) > (sizeof(W) == 4 ? 0x7f800000U : 0x7ff0000000000000U);
}

template <std::unsigned_integral W>
W float_order(W word) {
  const W negative = W{0} - word / top_bit<W>;  // No branch: signs are hard to predict.
  return (word ^ (negative | top_bit<W>)) - negative;
}

}  // namespace wgx::cpu::scalar
