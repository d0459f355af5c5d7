// A product of floats with its exponent kept apart, since a stretch of it may overflow where the whole does not.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace wgx::cpu {

struct WideProduct {
  double fraction = 1;
  std::int32_t exponent = 0;

  void multiply(WideProduct other) {
    constexpr std::int32_t most = 1 << 29;
    centre();
    other.centre();
    fraction *= other.fraction;
    exponent = std::clamp(exponent + other.exponent, -most, most);
  }

  [[nodiscard]] double value() const { return exponent == 0 ? fraction : std::ldexp(fraction, exponent); }

  // Brings the fraction to where a product of two is safe.
  void centre() {
    const double size = std::abs(fraction);
    if ((size > 0x1p400 && std::isfinite(size)) || (size < 0x1p-400 && size > 0)) {
      int more = 0;
      fraction = std::frexp(fraction, &more);
      exponent += more;
    }
  }
};

}  // namespace wgx::cpu
