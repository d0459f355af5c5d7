/// A signed integer of 128 bits, which MSVC lacks. It wraps round, and divides as int does.
#pragma once

#include <cmath>
#include <compare>
#include <concepts>
#include <cstdint>
#include <utility>

namespace wgx::detail {

class WideInteger {
 public:
  constexpr WideInteger() = default;
  template <std::integral T>
  constexpr WideInteger(T value)
      : high_(std::signed_integral<T> && static_cast<std::int64_t>(value) < 0 ? -1 : 0), low_(value) {}
  /// It drops the fraction.
  explicit WideInteger(double value) {
    const double high = std::floor(std::abs(value) * 0x1p-64);
    const WideInteger size(static_cast<std::uint64_t>(high),
                           static_cast<std::uint64_t>(std::abs(value) - high * 0x1p64));
    *this = value < 0 ? -size : size;
  }

  template <std::integral T>
  constexpr explicit operator T() const {
    return std::same_as<T, bool> ? *this != 0 : static_cast<T>(low_);
  }
  template <std::floating_point T>
  explicit operator T() const {
    // What is shifted out stays as one bit, so that it rounds once.
    WideInteger size = magnitude();
    int power = 0;
    for (; size.high_ != 0; ++power) size = {size.top() >> 1U, size.top() << 63U | size.low_ >> 1U | (size.low_ & 1U)};
    return std::ldexp(static_cast<T>(size.low_), power) * (high_ < 0 ? -1 : 1);
  }

  friend constexpr auto operator<=>(const WideInteger&, const WideInteger&) = default;

  friend constexpr WideInteger operator&(WideInteger a, WideInteger b) { return {a.top() & b.top(), a.low_ & b.low_}; }
  friend constexpr WideInteger operator|(WideInteger a, WideInteger b) { return {a.top() | b.top(), a.low_ | b.low_}; }
  friend constexpr WideInteger operator^(WideInteger a, WideInteger b) { return {a.top() ^ b.top(), a.low_ ^ b.low_}; }
  friend constexpr WideInteger operator+(WideInteger a, WideInteger b) {
    return {a.top() + b.top() + (a.low_ + b.low_ < a.low_ ? 1 : 0), a.low_ + b.low_};
  }
  constexpr WideInteger operator-() const { return (*this ^ -1) + 1; }
  friend constexpr WideInteger operator-(WideInteger a, WideInteger b) { return a + -b; }
  friend constexpr WideInteger operator*(WideInteger a, WideInteger b) {
    const auto halves = [](std::uint64_t x) { return std::pair(x >> 32U, x & UINT32_MAX); };
    const auto [a1, a0] = halves(a.low_);
    const auto [b1, b0] = halves(b.low_);
    return WideInteger(a.top() * b.low_ + a.low_ * b.top() + a1 * b1, a0 * b0) +
           ((WideInteger(a1 * b0) + a0 * b1) << 32);
  }
  friend constexpr WideInteger operator/(WideInteger a, WideInteger b) {
    WideInteger rest = a.magnitude();
    WideInteger quotient;
    for (int bit = 126; bit >= 0; --bit) {
      if ((rest >> bit) < b.magnitude()) continue;
      rest = rest - (b.magnitude() << bit);
      quotient = quotient | WideInteger(1) << bit;
    }
    return (a < 0) == (b < 0) ? quotient : -quotient;
  }
  friend constexpr WideInteger operator%(WideInteger a, WideInteger b) { return a - a / b * b; }
  /// By 0 to 127 bits.
  constexpr WideInteger operator<<(int count) const {
    return count >= 64 ? WideInteger(low_ << (count - 64), 0)
                       : WideInteger(top() << count | low_ >> 1U >> (63 - count), low_ << count);
  }
  constexpr WideInteger operator>>(int count) const {
    return count >= 64 ? WideInteger(high_ >> (count - 64))
                       : WideInteger(high_ >> count, low_ >> count | top() << 1U << (63 - count));
  }

 private:
  constexpr WideInteger(std::uint64_t high, std::uint64_t low) : high_(static_cast<std::int64_t>(high)), low_(low) {}

  [[nodiscard]] constexpr std::uint64_t top() const { return high_; }
  [[nodiscard]] constexpr WideInteger magnitude() const { return high_ < 0 ? -*this : *this; }

  std::int64_t high_ = 0;
  std::uint64_t low_ = 0;
};

}  // namespace wgx::detail
