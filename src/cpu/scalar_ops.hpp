// Ops on one element, where vectors would not pay. They match src/gpu/codegen/math/.
#pragma once

#include <cmath>
#include <cstdint>

namespace wgx::cpu::scalar {

inline float remainder(float a, float b) {
  const float rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0F, b);
  return std::signbit(rest) != std::signbit(b) ? rest + b : rest;
}

// As Python's: consistent with remainder, where floor(a / b) would not be.
inline float floor_divide(float a, float b) {
  if (b == 0) return a / b;
  const float rest = std::fmod(a, b);
  const bool borrows = rest != 0 && std::signbit(rest) != std::signbit(b);
  const float near = (a - rest) / b - (borrows ? 1.0F : 0.0F);
  if (near == 0) return std::signbit(a) != std::signbit(b) ? -0.0F : 0.0F;
  const float below = std::floor(near);
  return near - below > 0.5F ? below + 1 : below;
}

// These take a float's bits.
inline bool is_nan(std::uint32_t word) { return (word & 0x7fffffffU) > 0x7f800000U; }
inline std::uint32_t float_order(std::uint32_t word) {
  const std::uint32_t negative = 0U - (word >> 31U);  // No branch: signs are hard to predict.
  return (word ^ (negative | 0x80000000U)) - negative;
}

}  // namespace wgx::cpu::scalar
