// A product of floats with its exponent kept apart, since a stretch of it may overflow where the whole does not.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace wgx::cpu {

struct WideProduct {
  double fraction = 1;
  std::int32_t exponent = 0;

  void multiply(const WideProduct& other) {
    constexpr std::int32_t most = 1 << 29;
    fraction *= other.fraction;
    exponent += other.exponent;
    if (const double size = std::abs(fraction);
        (size > 0x1p400 && std::isfinite(size)) || (size < 0x1p-400 && size > 0)) {
      int more = 0;
      fraction = std::frexp(fraction, &more);
      exponent += more;
    }
    exponent = std::clamp(exponent, -most, most);
  }

  [[nodiscard]] float value() const {
    return static_cast<float>(exponent == 0 ? fraction : std::ldexp(fraction, exponent));
  }
};

}  // namespace wgx::cpu
