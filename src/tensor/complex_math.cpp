#include "tensor/complex_math.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/make.hpp"

namespace wgx {
namespace {

using ir::Op;

constexpr double right_angle = std::numbers::pi / 2;

struct Parts {
  Parts(Tensor x, Tensor y) : x(std::move(x)), y(std::move(y)) {}
  explicit Parts(const Tensor& z) : x(real(z)), y(imag(z)) {}

  [[nodiscard]] Parts times_i() const { return {-y, x}; }
  [[nodiscard]] Parts over_i() const { return {y, -x}; }
  [[nodiscard]] Tensor is_nan() const { return isnan(x) | isnan(y); }
  [[nodiscard]] Tensor is_infinite() const { return isinf(x) | isinf(y); }

  Tensor x, y;
};

Parts choose(const Tensor& condition, const Parts& a, const Parts& b) {
  return {where(condition, a.x, b.x), where(condition, a.y, b.y)};
}

Parts product(const Parts& a, const Parts& b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

// Smith's way, which overflows only where the result does.
Parts quotient(const Parts& a, const Parts& b) {
  const Tensor flat = abs(b.x) >= abs(b.y);
  const Parts top = choose(flat, a, a.over_i());
  const Parts bottom = choose(flat, b, b.over_i());
  const Tensor by_zero = bottom.x == 0;
  const Tensor ratio = where(by_zero, 0, bottom.y / bottom.x);
  const Tensor size = where(by_zero, 0, bottom.x + bottom.y * ratio);
  return {(top.x + top.y * ratio) / size, (top.y - top.x * ratio) / size};
}

Parts root(const Parts& z) {
  const Tensor larger = sqrt(abs(z.x) * 0.5 + hypot(z.x * 0.5, z.y * 0.5));
  const Tensor smaller = where((larger == 0) | isinf(z.y), abs(z.y), abs(z.y) / (larger * 2));
  const Tensor left = z.x < 0;
  return {where(left, smaller, larger), copysign(where(left, larger, smaller), z.y)};
}

// A real argument stays real, even where the factor is infinite.
Tensor times_sine(const Tensor& factor, const Tensor& angle) { return where(angle == 0, angle, factor * sin(angle)); }

// Where a part is infinite or NaN, this and the following give what Annex G of the C standard says. `size` is a power
// of the real part.
Parts with_angle(const Tensor& size, const Parts& z) {
  const Tensor has_no_angle = isinf(z.x) & ~isfinite(z.y);
  return {where(has_no_angle, size, size * cos(z.y)), where(has_no_angle & (z.x < 0), 0, times_sine(size, z.y))};
}

Parts exponential(const Parts& z) { return with_angle(exp(z.x), z); }

Parts exponential_less_one(const Parts& z) {
  const Parts far = exponential(z);
  return {where(isinf(z.x), far.x - 1, expm1(z.x) * cos(z.y) - square(sin(z.y * 0.5)) * 2 + 0.0), far.y};
}

// Near the unit circle, the size's own rounding would be all that is left.
Parts logarithm(const Parts& z) {
  const Tensor size = hypot(z.x, z.y);
  const Tensor larger = maximum(abs(z.x), abs(z.y));
  const Tensor excess = (larger - 1) * (larger + 1) + square(minimum(abs(z.x), abs(z.y)));
  return {where((size > 0.7) & (size < 1.4), log1p(excess) * 0.5, log(size)), atan2(z.y, z.x)};
}

Parts scaled(const Parts& z, double factor) { return {z.x * factor, z.y * factor}; }

Parts power(const Parts& a, const Parts& b) {
  const Parts usual = exponential(product(logarithm(a), b));
  const Tensor gives_one = (b.x == 0) & (b.y == 0);
  const Tensor is_plain = gives_one | ((a.x == 0) & (a.y == 0) & (b.x > 0));
  return {where(is_plain, gives_one, usual.x), where(is_plain, 0, usual.y)};
}

Parts hyperbolic_sine(const Parts& z) {
  return {where(((z.x == 0) | isinf(z.x)) & ~isfinite(z.y), z.x, sinh(z.x) * cos(z.y)), times_sine(cosh(z.x), z.y)};
}

Parts hyperbolic_cosine(const Parts& z) {
  const Tensor has_no_angle = ~isfinite(z.y);
  return {where(isinf(z.x) & has_no_angle, abs(z.x), cosh(z.x) * cos(z.y)),
          where((z.x == 0) & has_no_angle, 0, times_sine(sinh(z.x), z.y))};
}

Parts hyperbolic_tangent(const Parts& z) {
  const Tensor across = tanh(z.x);
  const Tensor up = tan(z.y);
  const Tensor below = square(across * up) + 1;
  return {where((z.x == 0) | isinf(z.x), across, across * (square(up) + 1) / below),
          where((z.y == 0) | isinf(z.x), copysign(0, z.y), up * square(reciprocal(cosh(z.x))) / below)};
}

// The inverse functions follow Kahan's "Branch cuts for complex elementary functions".
Parts arc_sine(const Parts& z) {
  const Parts a = root({1 - z.x, -z.y});
  const Parts b = root({1 + z.x, z.y});
  return choose(z.is_infinite(), {atan2(z.x, abs(z.y)), copysign(HUGE_VAL, z.y)},
                {where(z.x == 0, z.x, atan2(z.x, a.x * b.x - a.y * b.y)), asinh(a.x * b.y - a.y * b.x)});
}

Parts arc_cosine(const Parts& z) {
  const Parts a = root({1 - z.x, -z.y});
  const Parts b = root({1 + z.x, z.y});
  return choose(z.is_infinite(), {atan2(abs(z.y), z.x), -copysign(HUGE_VAL, z.y)},
                {where(z.x == 0, right_angle, atan2(a.x, b.x) * 2), asinh(b.x * a.y - b.y * a.x)});
}

Parts area_cosine(const Parts& z) {
  const Parts a = root({z.x - 1, z.y});
  const Parts b = root({z.x + 1, z.y});
  return choose(z.is_infinite(), {full_like(z.x, HUGE_VAL), atan2(z.y, z.x)},
                {asinh(a.x * b.x + a.y * b.y), where(z.x == 0, copysign(right_angle, z.y), atan2(a.y, b.x) * 2)});
}

Parts area_tangent(const Parts& z) {
  const Tensor gap = hypot(1 - abs(z.x), z.y);
  return {copysign(where(z.is_infinite() | (z.x == 0), 0, log1p(abs(z.x) / gap / gap * 4) * 0.25), z.x),
          where(z.is_infinite() & ~isnan(z.y), copysign(right_angle, z.y),
                atan2(z.y * 2, (1 - z.x) * (1 + z.x) - square(z.y)) * 0.5)};
}

// As in NumPy, by the real parts first.
Tensor is_before(const Parts& a, const Parts& b, bool or_equal) {
  return ((a.x < b.x) & ~(isnan(a.y) | isnan(b.y))) | ((a.x == b.x) & (or_equal ? a.y <= b.y : a.y < b.y));
}

std::optional<Parts> of_one(Op op, const Parts& z) {
  switch (op) {
    case Op::negative: return Parts(-z.x, -z.y);
    case Op::round: return Parts(round(z.x), round(z.y));
    case Op::square: return product(z, z);
    case Op::reciprocal: return quotient({ones_like(z.x), zeros_like(z.x)}, z);
    case Op::sqrt: return root(z);
    case Op::exp: return exponential(z);
    case Op::exp2: return with_angle(exp2(z.x), {z.x, z.y * std::numbers::ln2});
    case Op::expm1: return exponential_less_one(z);
    case Op::log: return logarithm(z);
    case Op::log2: return scaled(logarithm(z), std::numbers::log2e);
    case Op::log10: return scaled(logarithm(z), std::numbers::log10e);
    case Op::log1p: return logarithm({z.x + 1, z.y});
    case Op::sinh: return hyperbolic_sine(z);
    case Op::cosh: return hyperbolic_cosine(z);
    case Op::tanh: return hyperbolic_tangent(z);
    case Op::sin: return hyperbolic_sine(z.times_i()).over_i();
    case Op::cos: return hyperbolic_cosine(z.times_i());
    case Op::tan: return hyperbolic_tangent(z.times_i()).over_i();
    case Op::asin: return arc_sine(z);
    case Op::acos: return arc_cosine(z);
    case Op::atan: return area_tangent(z.times_i()).over_i();
    case Op::asinh: return arc_sine(z.times_i()).over_i();
    case Op::acosh: return area_cosine(z);
    case Op::atanh: return area_tangent(z);
    default: return {};
  }
}

Tensor whole(const Parts& z) { return from_parts(z.x, z.y); }

Tensor of_two(Op op, const Parts& a, const Parts& b) {
  switch (op) {
    case Op::add: return whole({a.x + b.x, a.y + b.y});
    case Op::subtract: return whole({a.x - b.x, a.y - b.y});
    case Op::multiply: return whole(product(a, b));
    case Op::divide: return whole(quotient(a, b));
    case Op::pow: return whole(power(a, b));
    case Op::equal: return (a.x == b.x) & (a.y == b.y);
    case Op::not_equal: return (a.x != b.x) | (a.y != b.y);
    case Op::less: return is_before(a, b, false);
    case Op::less_equal: return is_before(a, b, true);
    case Op::greater: return is_before(b, a, false);
    case Op::greater_equal: return is_before(b, a, true);
    case Op::minimum: return whole(choose(is_before(a, b, true) | a.is_nan(), a, b));
    default: return whole(choose(is_before(b, a, true) | a.is_nan(), a, b));
  }
}

}  // namespace

bool takes_complex(Op op) {
  using enum Op;
  constexpr std::array real_only{floor_divide, remainder, copysign, floor, ceil, trunc,      fract,
                                 rsqrt,        cbrt,      hypot,    atan2, erf,  smoothstep, step,
                                 sigmoid,      silu,      relu,     lerp,  gelu, gelu_tanh};
  return std::ranges::count(real_only, op) == 0;
}

Tensor complex_op(Op op, std::span<const Tensor> arguments) {
  if (op == Op::where) return whole(choose(arguments[0], Parts(arguments[1]), Parts(arguments[2])));
  const Parts z(arguments[0]);
  if (arguments.size() == 2) return of_two(op, z, Parts(arguments[1]));
  if (const std::optional<Parts> result = of_one(op, z)) return whole(*result);
  switch (op) {
    case Op::abs: return hypot(z.x, z.y);
    case Op::isnan: return z.is_nan();
    case Op::isinf: return z.is_infinite();
    case Op::isfinite: return isfinite(z.x) & isfinite(z.y);
    default: break;
  }
  const Tensor size = hypot(z.x, z.y);
  const auto share = [&](const Tensor& own, const Tensor& other) {
    return where(size == 0, 0, where(isinf(own) & ~isinf(other), sign(own), own / size));
  };
  return whole({share(z.x, z.y), share(z.y, z.x)});  // The sign.
}

Tensor whole_power(const Tensor& z, int exponent) {
  if (exponent < 0) return reciprocal(whole_power(z, -exponent));
  if (exponent <= 1) return exponent == 0 ? ones_like(z) : z;
  const Tensor even = square(whole_power(z, exponent / 2));
  return exponent % 2 == 0 ? even : even * z;
}

Tensor from_parts(const Tensor& real, const Tensor& imag) {
  return wrap(prim::complex(node_of(real, "complex"), node_of(imag, "complex")));
}

Tensor real(const Tensor& x) { return is_complex(x.dtype()) ? wrap(prim::part(node_of(x, "real"), false)) : x; }
Tensor imag(const Tensor& x) {
  return is_complex(x.dtype()) ? wrap(prim::part(node_of(x, "imag"), true)) : zeros_like(x);
}
Tensor conj(const Tensor& x) { return is_complex(x.dtype()) ? from_parts(real(x), -imag(x)) : x; }

}  // namespace wgx
