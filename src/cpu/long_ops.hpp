// The ops on 64-bit values, one element at a time. The compiler makes vectors of the cheap ones, and the C library has
// the rest. simd.cpp includes this once for each instruction set, inside that set's namespace.

namespace longs {

using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::copysign, std::cosh;
using std::erf, std::exp, std::exp2, std::expm1, std::hypot, std::isfinite, std::isinf, std::isnan, std::log;
using std::log10, std::log1p, std::log2, std::sinh, std::sqrt, std::tanh;

using Bits = std::uint64_t;

// Integers are worked on without their sign, so that they wrap.
template <class T>
using Wrapping = std::conditional_t<std::integral<T>, Bits, T>;

// NOLINTBEGIN(*-macro-parentheses)
#define WGX_UNARY(Result, name, value) \
  template <class T>                   \
  HWY_INLINE Result name(T x) {        \
    return static_cast<Result>(value); \
  }
#define WGX_BINARY(Result, name, value) \
  template <class T>                    \
  HWY_INLINE Result name(T a, T b) {    \
    return static_cast<Result>(value);  \
  }
// NOLINTEND(*-macro-parentheses)

// clang-format off
WGX_BINARY(T, add, Wrapping<T>(a) + Wrapping<T>(b))
WGX_BINARY(T, subtract, Wrapping<T>(a) - Wrapping<T>(b))
WGX_BINARY(T, multiply, Wrapping<T>(a) * Wrapping<T>(b))
WGX_BINARY(T, divide, a / b)
WGX_BINARY(bool, equal, a == b)
WGX_BINARY(bool, not_equal, a != b)
WGX_BINARY(bool, less, a < b)
WGX_BINARY(bool, less_equal, a <= b)
WGX_BINARY(bool, greater, a > b)
WGX_BINARY(bool, greater_equal, a >= b)
WGX_BINARY(T, bitwise_and, a & b)
WGX_BINARY(T, bitwise_or, a | b)
WGX_BINARY(T, bitwise_xor, a ^ b)
WGX_BINARY(T, bitwise_left_shift, Bits(b) < 64 ? Bits(a) << Bits(b) : 0)
WGX_BINARY(T, bitwise_right_shift, Bits(b) < 64 ? a >> Bits(b) : a >> 63 >> 1)
WGX_BINARY(T, minimum, a < b ? a : b < a ? b : std::bit_cast<T>(std::bit_cast<Bits>(a) | std::bit_cast<Bits>(b)))
WGX_BINARY(T, step, b >= a ? 1 : 0)
WGX_UNARY(T, bitwise_invert, ~x)
WGX_UNARY(T, negative, -Wrapping<T>(x))
WGX_UNARY(T, square, multiply(x, x))
WGX_UNARY(T, reciprocal, 1 / x)
WGX_UNARY(T, rsqrt, 1 / sqrt(x))
WGX_UNARY(T, relu, less_equal(x, T{0}) ? 0 : x)
WGX_UNARY(T, sign, x > 0 ? 1 : less(x, T{0}) ? negative(T{1}) : x == 0 ? 0 : x)
// Those of floats follow.
WGX_BINARY(T, maximum, a < b ? b : a)
WGX_UNARY(T, abs, less(x, T{0}) ? negative(x) : x)
WGX_UNARY(T, floor, x)
WGX_UNARY(T, ceil, x)
WGX_UNARY(T, round, x)
WGX_UNARY(T, trunc, x)
WGX_UNARY(bool, to_bool_, x != 0)
WGX_UNARY(float, to_float32, x)
WGX_UNARY(double, to_float64, x)
// clang-format on

#undef WGX_UNARY
#undef WGX_BINARY

HWY_INLINE double maximum(double a, double b) { return -minimum(-a, -b); }
HWY_INLINE double abs(double x) { return std::abs(x); }
HWY_INLINE double floor(double x) { return std::floor(x); }
HWY_INLINE double ceil(double x) { return std::ceil(x); }
HWY_INLINE double round(double x) { return std::nearbyint(x); }
HWY_INLINE double trunc(double x) { return std::trunc(x); }
HWY_INLINE double fract(double x) { return x - floor(x); }
HWY_INLINE double lerp(double a, double b, double t) { return a + (b - a) * t; }

// For doubles, glibc takes too few bits of pi from a huge angle: it is 14 ULP off at the worst one. MinGW's long
// doubles take far fewer.
#ifdef __GLIBC__
using HugeAngle = long double;
#else
using HugeAngle = double;
#endif
HWY_INLINE double sin(double x) { return abs(x) < 1e8 ? std::sin(x) : static_cast<double>(std::sin(HugeAngle{x})); }
HWY_INLINE double cos(double x) { return abs(x) < 1e8 ? std::cos(x) : static_cast<double>(std::cos(HugeAngle{x})); }
HWY_INLINE double tan(double x) { return abs(x) < 1e8 ? std::tan(x) : static_cast<double>(std::tan(HugeAngle{x})); }

HWY_INLINE double smoothstep(double edge0, double edge1, double x) {
  const double t = minimum(relu((x - edge0) / (edge1 - edge0)), 1.0);
  return t * t * (3 - 2 * t);
}

template <class T>
HWY_INLINE T where(Word condition, T a, T b) {
  return condition != 0 ? a : b;
}

template <class T>
HWY_INLINE T floor_divide(T a, T b) {
  if constexpr (std::floating_point<T>) {
    return scalar::floor_divide(a, b);
  } else {
    if (b == 0) return 0;
    if (std::is_signed_v<T> && b == T(-1)) return negative(a);
    return a / b - (a % b != 0 && less(a ^ b, T{0}) ? 1 : 0);
  }
}

template <class T>
HWY_INLINE T remainder(T a, T b) {
  if constexpr (std::floating_point<T>) {
    return scalar::remainder(a, b);
  } else {
    return b == 0 ? 0 : subtract(a, multiply(floor_divide(a, b), b));
  }
}

HWY_INLINE double pow(double x, double y) { return std::pow(x, y); }

// A negative power truncates: it is 0 unless the base is 1 or -1.
template <std::integral T>
HWY_INLINE T pow(T base, T exponent) {
  if (less(exponent, T{0}) && abs(base) != 1) return 0;
  T result = 1;
  for (auto left = static_cast<Bits>(abs(exponent)); left != 0; left >>= 1U, base = square(base))
    result = (left & 1U) != 0 ? multiply(result, base) : result;
  return result;
}

// One step of Newton's makes exact roots exact, which the C library's need not be.
HWY_INLINE double cbrt(double x) {
  const double root = std::cbrt(x);
  const double second = root * root;
  if (!std::isnormal(x) || abs(x) > 1e300 || abs(x) < 1e-280) return root;
  return root - (std::fma(second, root, -x) + std::fma(root, root, -second) * root) / (3 * second);
}

// x / (1 + exp(-w - rest)), for a tiny rest. The exponential is applied in halves, since it may underflow alone.
HWY_INLINE double times_sigmoid(double x, double w, double rest = 0) {
  if (w > -700) return x / (1 + exp(-w) * (1 - rest));
  return x * (1 + rest) * exp(w / 2) * exp(w / 2);
}

HWY_INLINE double sigmoid(double x) { return times_sigmoid(1, x); }
HWY_INLINE double silu(double x) { return times_sigmoid(x, x); }

// Below zero, both forms magnify the rounding of their argument, so that is carried along.
HWY_INLINE double gelu(double x) {
  constexpr double root = 0.7071067811865476;
  if (!(abs(x) < 39)) return x > 0 ? x : x * 0;
  const double z = -x * root;
  const double rest = std::fma(-x, root, -z) + x * 4.833646656726457e-17;
  if (z < 26) return x * (std::erfc(z) / 2 - rest * std::numbers::inv_sqrtpi * exp(-z * z));
  // Here erfc is subnormal before the result is.
  const double y = 1 / (x * x);
  const double series = 1 - y * (1 - 3 * y * (1 - 5 * y * (1 - 7 * y * (1 - 9 * y * (1 - 11 * y * (1 - 13 * y))))));
  const double half = exp(-x * x / 4);
  return -root * std::numbers::inv_sqrtpi * series * (1 - std::fma(x, x, -x * x) / 2) * half * half;
}

HWY_INLINE double gelu_tanh(double x) {
  constexpr double a = 1.5957691216057308;
  constexpr double b = 0.07135481627260025;
  if (!(abs(x) < 64)) return x > 0 ? x : x * 0;
  const double second = x * x;
  const double curve = b * second;
  const double slope = a + curve;
  const double lost = (std::max(a, curve) - slope) + std::min(a, curve) + std::fma(b, second, -curve) +
                      b * std::fma(x, x, -second) - 6.175149918155315e-19 * second - 9.96930880911092e-17;
  return times_sigmoid(x, x * slope, std::fma(x, slope, -x * slope) + x * lost);
}

template <class To, class T>
HWY_INLINE auto to_integer(T x) {
  // In its lane.
  using Result = std::conditional_t<(sizeof(To) < 4), std::int32_t, To>;
  if constexpr (std::floating_point<T>) {
    return Result{saturate<To>(x)};
  } else {
    return Result{static_cast<To>(x)};
  }
}

#define WGX_CAST(name)                   \
  template <class T>                     \
  HWY_INLINE auto to_##name(T x) {       \
    return to_integer<std::name##_t>(x); \
  }
// clang-format off
WGX_CAST(uint8) WGX_CAST(uint16) WGX_CAST(uint32) WGX_CAST(uint64)
WGX_CAST(int8) WGX_CAST(int16) WGX_CAST(int32) WGX_CAST(int64)
#undef WGX_CAST

HWY_INLINE float to_odd(double x) {
  // clang-format on
  const auto near = static_cast<float>(x);
  if (near == x || isnan(x)) return near;
  return std::bit_cast<float>((std::bit_cast<Word>(near) - (std::abs(near) > abs(x) ? 1 : 0)) | 1U);
}

HWY_INLINE Bits sort_key(Bits x) { return x; }
HWY_INLINE Bits sort_key(std::int64_t x) { return static_cast<Bits>(x) ^ scalar::top_bit<Bits>; }
HWY_INLINE Bits sort_key(double x) { return isnan(x) ? ~Bits{0} : scalar::float_order(std::bit_cast<Bits>(x)); }

}  // namespace longs
