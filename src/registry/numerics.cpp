// The functions of wgx/numerics.hpp.
#include "wgx/numerics.hpp"

#include "core/fail.hpp"
#include "registry/registry.hpp"

namespace wgx::registry {
namespace {

void add_composed_math(Table& t) {
  t.family = "more math";
  const auto ufunc = [&](std::string_view name, std::string_view parameters, std::string_view summary, auto* function) {
    t.add(name, parameters, summary, function);
    t.last().is_ufunc = true;
  };
  t.add("angle", "z", "The angle of a complex number", angle);
  ufunc("deg2rad", "x", "Degrees as radians", deg2rad);
  ufunc("rad2deg", "x", "Radians as degrees", rad2deg);
  t.add("sinc", "x", "sin(pi * x) / (pi * x)", sinc);
  ufunc("signbit", "x", "Whether the sign is minus, as that of -0.0 is", signbit);
  ufunc("fmod", "a, b", "The remainder with the sign of a", fmod);
  ufunc("fmin", "a, b", "The smaller; NaN loses", fmin);
  ufunc("fmax", "a, b", "The larger; NaN loses", fmax);
  ufunc("logaddexp", "a, b", "log(exp(a) + exp(b)), without overflow on the way", logaddexp);
  ufunc("nextafter", "a, b", "The float next to a, on the side of b", nextafter);
  ufunc("heaviside", "x, at_zero", "0 below zero, and 1 above", heaviside);
}

Tensor contracted(const Tensor& a, const Tensor& b, const Converter& axes) {
  if (axes.value().is_number()) return tensordot(a, b, axes.axis());
  const std::vector<Converter> both = axes.items();
  if (both.size() != 2) axes.refuse("a number, or the axes of a and those of b");
  return tensordot(a, b, both[0].axes(), both[1].axes());
}

void add_products(Table& t) {
  t.family = "products";
  t.add("einsum", "subscripts, operands", "Sums of products, in Einstein's notation", einsum);
  t.add("tensordot", "a, b, axes=2", "Sums over the last axes of a and the first of b, or over two lists of axes",
        contracted);
  t.last().parameters[2].type = {"Any", Form::plain};
  t.add("dot", "a, b", "Sums over the last axis of a and the last but one of b", dot);
  t.add("inner", "a, b", "Sums over the last axis of each", inner);
  t.add("outer", "a, b", "Each element of a times each of b", outer);
  t.add("vecdot", "a, b, axis=-1", "The sum of conj(a) * b along an axis", vecdot);
  t.add("kron", "a, b", "A block of b for each element of a", kron);
  t.add("cross", "a, b, axis=-1", "The cross product of vectors of 3", cross);
}

void add_samples(Table& t) {
  using MaybeScalar = std::optional<Scalar>;
  t.family = "samples";
  t.add("convolve", "a, v, mode='full'", "The convolution of two vectors: 'full', 'same' or 'valid'", convolve);
  t.add("correlate", "a, v, mode='valid'", "Their correlation", correlate);
  t.add("diff", "x, n=1, axis=-1", "The differences of neighbours, n times over", diff);
  t.add("gradient", "y, spacing=1, axis=0, edge_order=1",
        "The slope along an axis, for samples that far apart or at those places", gradient);
  t.add("trapezoid", "y, x=None, dx=1.0, axis=-1", "The integral, by the trapezoidal rule",
        [](const Tensor& y, const MaybeTensor& x, const Argument& dx, int axis) {
          if (!x && dx.tensor() != nullptr && dx.tensor()->ndim() > 0)
            fail<ArgumentError>("trapezoid", "dx must be one number; give the places of the samples as x");
          return trapezoid(y, x ? Argument(*x) : dx, axis);
        });
  t.add("interp", "x, xp, fp, left=None, right=None, period=None",
        "At x, the straight lines between the points (xp, fp)",
        [](const Tensor& x, const Tensor& xp, const Tensor& fp, MaybeScalar left, MaybeScalar right,
           std::optional<double> period) { return interp(x, xp, fp, {left, right, period}); });
  t.add("polyval", "p, x", "The polynomial with the coefficients p, from the highest power down", polyval);
  t.add("polyfit", "x, y, deg, w=None", "The coefficients that fit best", polyfit);
  t.add("vander", "x, N=None", "A row of N falling powers for each element",
        [](const Tensor& x, std::optional<std::int64_t> count) { return vander(x, count.value_or(x.size())); });
  t.add("logspace", "start, stop, num=50, endpoint=True, base=10.0, dtype=None, *, device=None",
        "base ** linspace(start, stop, num)",
        [](double start, double stop, std::int64_t num, bool endpoint, double base, MaybeDType dtype,
           const Device& device) { return logspace(start, stop, num, base, {endpoint, dtype, device}); });
  const auto window = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "M, dtype=None, *, device=None", summary,
          [=](std::int64_t size, MaybeDType dtype, const Device& device) { return function(size, {dtype, device}); });
  };
  window("hanning", "Hann's window", hanning);
  window("hamming", "Hamming's window", hamming);
  window("blackman", "Blackman's window", blackman);
}

}  // namespace

void add_numerics(Table& t) {
  for (const auto add : {add_composed_math, add_products, add_samples}) add(t);
}

}  // namespace wgx::registry
