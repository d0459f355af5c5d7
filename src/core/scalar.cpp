#include "core/scalar.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/access.hpp"

namespace wgx {

WideInteger whole_value(Scalar number) { return detail::Access::integer(number); }

Scalar to_scalar(WideInteger whole) {
  return whole < 0 ? Scalar(static_cast<std::int64_t>(whole)) : Scalar(static_cast<std::uint64_t>(whole));
}

Scalar highest_of(DType dtype) {
  if (dtype == bool_) return true;
  if (is_inexact(dtype)) return HUGE_VAL;
  return UINT64_MAX >> (64 - 8 * itemsize(dtype) + (kind_of(dtype) == DTypeKind::signed_ ? 1 : 0));
}

Scalar lowest_of(DType dtype) {
  if (is_inexact(dtype)) return -HUGE_VAL;
  return kind_of(dtype) == DTypeKind::signed_ ? to_scalar(-whole_value(highest_of(dtype)) - 1) : 0;
}

Scalar cast_to(DType dtype, Scalar number) {
  const double value = number.value();
  switch (dtype) {
    case bool_: return value != 0 || number.imag() != 0;
    case float16: return static_cast<float>(Half(value));
    case bfloat16: return static_cast<float>(BFloat16(value));
    case float32: return static_cast<float>(value);
    case float64: return value;
    default: break;
  }
  const WideInteger whole = number.kind() < Scalar::Kind::floating ? whole_value(number)
                            : std::isnan(value)                    ? 0
                                                : static_cast<WideInteger>(std::clamp(value, -0x1p65, 0x1p65));
  return to_scalar(std::clamp(whole, whole_value(lowest_of(dtype)), whole_value(highest_of(dtype))));
}

bool fits_in(DType dtype, Scalar number) {
  if (is_integer(dtype))
    return number.kind() != Scalar::Kind::integer || whole_value(cast_to(dtype, number)) == whole_value(number);
  const auto fits = [&](double part) {
    return std::abs(part) < 65504 || !std::isfinite(part) || std::isfinite(cast_to(real_dtype(dtype), part).value());
  };
  return fits(number.value()) && fits(number.imag());
}

std::uint64_t lane_bits(Scalar value, DType dtype) {
  if (lane_of(dtype) == Lane::f64) return std::bit_cast<std::uint64_t>(value.value());
  if (lane_of(dtype) == Lane::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value.value()));
  const auto bits = static_cast<std::uint64_t>(whole_value(cast_to(dtype, value)));
  return is_long(lane_of(dtype)) ? bits : bits & UINT32_MAX;
}

}  // namespace wgx
