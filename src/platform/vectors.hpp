// Sixteen<T>: 16 bytes of floats or doubles, with arithmetic in each lane.
#pragma once

#include <array>
#include <functional>

namespace wgx::platform {

#ifdef __GNUC__
using Floats [[gnu::vector_size(16)]] = float;
using Doubles [[gnu::vector_size(16)]] = double;
template <class T>
using Sixteen = std::conditional_t<std::is_same_v<T, float>, Floats, Doubles>;
#else
// For MSVC, which has no vector types. GCC makes slow code of it.
template <class T>
struct alignas(16) Sixteen : std::array<T, 16 / sizeof(T)> {
  static Sixteen each(Sixteen a, Sixteen b, auto op) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] = op(a[i], b[i]);
    return a;
  }
  friend Sixteen operator+(Sixteen a, Sixteen b) { return each(a, b, std::plus()); }
  friend Sixteen operator-(Sixteen a, Sixteen b) { return each(a, b, std::minus()); }
  friend Sixteen operator*(Sixteen a, Sixteen b) { return each(a, b, std::multiplies()); }
  friend Sixteen operator*(Sixteen a, T b) {
    return each(a, a, [b](T x, T) { return x * b; });
  }
  friend Sixteen operator-(Sixteen a) {
    return each(a, a, [](T x, T) { return -x; });
  }
};
#endif

}  // namespace wgx::platform
