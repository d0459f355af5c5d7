// The elementwise functions that are made of others.
#include <numbers>

#include "composed/helpers.hpp"
#include "tensor/elementwise.hpp"
#include "wgx/numerics.hpp"

namespace wgx {
namespace {

using std::numbers::pi;

// body(x) works in the lane's own dtype, so that a 16-bit result is rounded once.
Tensor of_floats(const Argument& given, std::string_view function, auto body) {
  const Tensor x = asarray(given);
  require_real(x.dtype(), function);
  const DType dtype = float_dtype(x.dtype());
  return astype(body(astype(x, widened(dtype))), dtype);
}

std::pair<Tensor, Tensor> as_floats(const Argument& a, const Argument& b, std::string_view function) {
  const Tensor model = apply_to(ir::Op::copysign, function, a, b);
  return {asarray(a, like(model)), asarray(b, like(model))};
}

}  // namespace

Tensor angle(const Argument& z) { return atan2(imag(asarray(z)), real(asarray(z))); }

Tensor deg2rad(const Argument& x) {
  return of_floats(x, "deg2rad", [](const Tensor& v) { return v * (pi / 180); });
}

Tensor rad2deg(const Argument& x) {
  return of_floats(x, "rad2deg", [](const Tensor& v) { return v * (180 / pi); });
}

Tensor sinc(const Argument& x) {
  const Tensor given = as_inexact(asarray(x));
  const Tensor turn = astype(given, widened(given.dtype())) * pi;
  return astype(where(given == 0, 1, sin(turn) / turn), given.dtype());
}

Tensor signbit(const Argument& x) { return apply_to(ir::Op::copysign, "signbit", 1, asarray(x)) < 0; }

Tensor fmod(const Argument& a, const Argument& b) {
  const auto [x, y] = together(a, b);
  require_real(x.dtype(), "fmod");
  if (is_floating(x.dtype())) return copysign(remainder(abs(x), abs(y)), x);
  const Tensor floored = remainder(x, y);
  return where((floored != 0) & ((x < 0) != (y < 0)), floored - y, floored);
}

Tensor fmin(const Argument& a, const Argument& b) {
  const auto [x, y] = together(a, b);
  return where(isnan(y), x, where(isnan(x), y, minimum(x, y)));
}

Tensor fmax(const Argument& a, const Argument& b) {
  const auto [x, y] = together(a, b);
  return where(isnan(y), x, where(isnan(x), y, maximum(x, y)));
}

Tensor logaddexp(const Argument& a, const Argument& b) {
  const auto [first, second] = as_floats(a, b, "logaddexp");
  const Tensor x = astype(first, widened(first.dtype()));
  const Tensor y = astype(second, x.dtype());
  return astype(maximum(x, y) + log1p(exp(where(x == y, 0, -abs(x - y)))), first.dtype());
}

// A step of a little over half a unit in the last place rounds to the neighbour. It is taken in float64, where a tiny
// number is first made larger so that its step is not rounded.
Tensor nextafter(const Argument& from, const Argument& toward) {
  const auto [start, goal] = as_floats(from, toward, "nextafter");
  const FloatFormat format = format_of(start.dtype());
  const Tensor x = astype(start, float64);
  const Tensor y = astype(goal, float64);
  const Tensor scale = where(abs(x) < 0x1p-900, full({}, 0x1p200, like(x)), 1);
  const Tensor size =
      maximum(abs(x) * scale * (format.epsilon() / 2 * (1 + format.epsilon())), scale * format.smallest());
  const Tensor moved = where(isinf(x), copysign(format.largest(), x), (x * scale + where(x < y, size, -size)) / scale);
  return astype(where((x == y) | isnan(y), y, where(x == 0, moved, copysign(moved, x))), start.dtype());
}

Tensor heaviside(const Argument& x, const Argument& at_zero) {
  const auto [given, middle] = as_floats(x, at_zero, "heaviside");
  return where(given == 0, middle, maximum(sign(given), 0));
}

}  // namespace wgx
