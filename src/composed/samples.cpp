// Functions of sampled values: differences, integrals, interpolation, polynomials and windows.
#include <numbers>

#include "composed/helpers.hpp"
#include "wgx/arrange.hpp"
#include "wgx/linalg.hpp"
#include "wgx/numerics.hpp"

namespace wgx {
namespace {

// The sums of `taps` times each stretch of `row` that is as long, where that has margins of those sizes.
Tensor sliding_sums(const Tensor& row, const Tensor& taps, std::int64_t before, std::int64_t after) {
  const DType dtype = promote(row.dtype(), taps.dtype());
  const Tensor padded = contiguous(pad(row, {PadWidth(before, after)}));
  const Tensor places = counting(padded.size(), row);
  const std::int64_t most = max_elements / taps.size();
  std::vector<Tensor> parts;
  for (std::int64_t first = 0; first + taps.size() <= padded.size(); first += most) {
    const auto windows = [&](const Tensor& x) {
      return sliding_window_view(x.index({Slice{first, first + most + taps.size() - 1}}), taps.size());
    };
    Tensor terms = astype(windows(padded), widened(dtype)) * astype(taps, widened(dtype));
    // A margin's zeros must not meet an infinity.
    if (is_inexact(taps.dtype()) && before + after > 0)
      terms = where((windows(places) >= before) & (windows(places) < before + row.size()), terms, 0);
    parts.push_back(astype(sum(terms, 1, {.dtype = terms.dtype()}), dtype));
  }
  return parts.size() == 1 ? parts[0] : concat(parts);
}

// `leans_right` is for a result of the "same" size that cannot be in the middle.
Tensor convolved(const Tensor& a, const Tensor& v, std::string_view mode, bool leans_right, std::string_view function) {
  const std::size_t way = choice_of(mode, {"valid", "same", "full"}, function, "mode");
  for (const Tensor& x : {a, v}) {
    require_ndim(x, 0, 1, function);
    if (x.size() == 0) fail<ShapeError>(function, "cannot take an empty vector");
  }
  const Tensor row = flat(a.size() >= v.size() ? a : v);
  const Tensor taps = contiguous(flip(flat(a.size() >= v.size() ? v : a)));
  const std::int64_t margins = (taps.size() - 1) * static_cast<std::int64_t>(way);
  const std::int64_t before = (margins + (leans_right ? 0 : 1)) / 2;
  return sliding_sums(row, taps, before, margins - before);
}

// The distances between samples along an axis of y, ready to broadcast.
Tensor steps_of(const Tensor& y, const Argument& spacing, int axis, std::string_view function) {
  if (spacing.tensor() == nullptr) return beside(y, spacing, real_dtype(y.dtype()));
  const Tensor& places = *spacing.tensor();
  if (places.ndim() == 0) return places;
  const int own = places.ndim() == 1 ? 0 : axis - y.ndim();
  if (places.shape(axis_in(places, own, function)) != y.shape(axis))
    fail<ShapeError>(function, "places of shape {} do not suit axis {} of shape {}", places.shape(), axis, y.shape());
  const Tensor steps = diff(is_inexact(places.dtype()) ? places : astype(places, int64), 1, own);
  return places.ndim() == 1 ? stood_along(steps, axis, y.ndim()) : steps;
}

// a + b cos(t) + c cos(2 t), for t from -pi to pi.
Tensor cosine_window(std::int64_t size, double a, double b, double c, const MakeOptions& options) {
  const MakeOptions made{options.dtype.value_or(default_float()), options.device};
  if (size <= 1) return ones(std::max<std::int64_t>(size, 0), made);
  const Tensor turn =
      arange(1 - size, size, 2, {widened(float_dtype(*made.dtype)), made.device}) * std::numbers::pi / (size - 1);
  return astype(c == 0 ? a + b * cos(turn) : a + b * cos(turn) + c * cos(2 * turn), *made.dtype);
}

}  // namespace

Tensor convolve(const Tensor& a, const Tensor& v, std::string_view mode) {
  return convolved(a, v, mode, false, "convolve");
}

Tensor correlate(const Tensor& a, const Tensor& v, std::string_view mode) {
  return convolved(a, conj(flip(v)), mode, a.size() < v.size(), "correlate");
}

Tensor diff(const Tensor& x, std::int64_t n, int axis) {
  if (n < 0) fail<ArgumentError>("diff", "n is {}, and cannot be negative", n);
  if (n == 0) return x;
  const int cut = axis_in(x, axis, "diff");
  if (n >= x.shape(cut)) return along(x, cut, Slice{0, 0});
  Tensor result = x;
  for (std::int64_t turn = 0; turn < n; ++turn) {
    if (turn > 0) compute(result);
    const Tensor after = along(result, cut, Slice{1});
    const Tensor before = along(result, cut, Slice{0, -1});
    result = x.dtype() == bool_ ? after != before : after - before;
  }
  return result;
}

Tensor gradient(const Tensor& y, const Argument& spacing, int axis, int edge_order) {
  const int cut = axis_in(y, axis, "gradient");
  if (edge_order != 1 && edge_order != 2)
    fail<ArgumentError>("gradient", "edge_order is {}, and must be 1 or 2", edge_order);
  if (y.shape(cut) <= edge_order)
    fail<ShapeError>("gradient", "needs at least {} samples, and has {}", edge_order + 1, y.shape(cut));
  if (spacing.tensor() != nullptr) require_ndim(*spacing.tensor(), 0, 1, "gradient");
  require_real(spacing, "gradient");
  const DType dtype = quotient_dtype(y.dtype());
  const Tensor values = astype(y, widened(dtype));
  const Tensor steps = astype(steps_of(values, spacing, cut, "gradient"), real_dtype(values.dtype()));
  const auto part = [&](const Tensor& x, std::int64_t start, std::optional<std::int64_t> stop = {}) {
    return x.ndim() == 0 ? x : along(x, cut, Slice{start, stop});
  };
  const Tensor slopes = diff(values, 1, cut) / steps;
  // How far the slope changes, for each unit of distance, at the inner samples.
  const Tensor bends = diff(slopes, 1, cut) / (part(steps, 0, -1) + part(steps, 1));
  Tensor inner = (part(values, 2) - part(values, 0, -2)) / (2 * part(steps, 0, 1));
  // As in NumPy, a sample has a part in its own slope only if some steps differ.
  if (steps.ndim() > 0)
    inner = where(all(steps == part(steps, 0, 1)), inner, part(slopes, 0, -1) + bends * part(steps, 0, -1));
  const Tensor first =
      edge_order == 1 ? part(slopes, 0, 1) : part(slopes, 0, 1) - part(bends, 0, 1) * part(steps, 0, 1);
  const Tensor last = edge_order == 1 ? part(slopes, -1) : part(slopes, -1) + part(bends, -1) * part(steps, -1);
  return astype(concat({first, inner, last}, cut), dtype);
}

Tensor trapezoid(const Tensor& y, const Argument& spacing, int axis) {
  const int cut = axis_in(y, axis, "trapezoid");
  const Tensor values = as_inexact(y);
  return sum(steps_of(values, spacing, cut, "trapezoid") *
                 (along(values, cut, Slice{1}) + along(values, cut, Slice{0, -1})) / 2,
             cut - y.ndim());
}

Tensor interp(const Tensor& x, const Tensor& xp, const Tensor& fp, const InterpOptions& options) {
  require_ndim(xp, 1, 1, "interp");
  if (xp.shape() != fp.shape() || xp.size() == 0)
    fail<ShapeError>("interp", "xp and fp must be as long and not empty, and have shapes {} and {}", xp.shape(),
                     fp.shape());
  const DType dtype = promote(promote(x.dtype(), xp.dtype()), default_float());
  require_real(dtype, "interp");
  Tensor wanted = astype(x, dtype);
  Tensor places = astype(xp, dtype);
  Tensor values = astype(fp, promote(fp.dtype(), dtype));
  if (options.period) {
    const double period = std::abs(*options.period);
    if (period == 0) fail<ArgumentError>("interp", "the period cannot be 0");
    const Tensor order = argsort(places % period);
    places = take(places % period, order);
    places = concat({places.index({Slice{-1}}) - period, places, places.index({Slice{0, 1}}) + period});
    return interp(wanted % period, places, pad(take(values, order), 1, {PadMode::wrap}));
  }
  wanted = contiguous(wanted);
  compute(places, values);
  const Tensor after = astype(searchsorted(places, wanted, {"right"}), int32);
  const Tensor low = maximum(after - 1, 0);
  const Tensor high = minimum(after, xp.size() - 1);
  const Tensor x0 = take(places, low);
  const Tensor y0 = take(values, low);
  const Tensor y1 = take(values, high);
  const Tensor slope = (y1 - y0) / (take(places, high) - x0);
  const Tensor line = slope * (wanted - x0) + y0;
  // From an infinite value it may still be known from the other end.
  Tensor result =
      where((wanted == x0) | (y0 == y1), y0, where(isnan(line), slope * (wanted - take(places, high)) + y1, line));
  if (options.left) result = where(wanted < places.index({0}), *options.left, result);
  if (options.right) result = where(wanted > places.index({-1}), *options.right, result);
  return where(isnan(wanted), wanted, result);
}

Tensor polyval(const Tensor& coefficients, const Argument& x) {
  require_ndim(coefficients, 1, max_ndim, "polyval");
  compute(coefficients);
  const Tensor at = beside(coefficients, x);
  Tensor result = zeros_like(at);
  for (std::int64_t i = 0; i < coefficients.shape(0); ++i) result = result * at + coefficients.index({i});
  return result;
}

Tensor vander(const Tensor& x, std::int64_t count) {
  require_ndim(x, 1, 1, "vander");
  const DType dtype = promote(x.dtype(), default_integer());
  const Tensor repeated = broadcast_to(expand_dims(astype(x, dtype), 1), {x.size(), count});
  return cumprod(repeated, 1, {.exclusive = true, .reverse = true, .dtype = dtype});
}

Tensor polyfit(const Tensor& x, const Tensor& y, std::int64_t degree, const std::optional<Tensor>& weights) {
  require_ndim(x, 1, 1, "polyfit");
  require_ndim(y, 1, 2, "polyfit");
  if (degree < 0) fail<ArgumentError>("polyfit", "the degree is {}, and cannot be negative", degree);
  if (x.size() == 0 || x.size() != y.shape(0) || (weights && weights->shape() != x.shape()))
    fail<ShapeError>("polyfit", "x, y and the weights must be as long, and not empty");
  // Powers are so badly conditioned that 32 bits would lose whole terms.
  const Tensor places = astype(x, promoted(x.dtype(), float64));
  const Tensor importance = weights.value_or(ones_like(places));
  const Tensor powers = vander(places, degree + 1) * expand_dims(importance, 1);
  // Columns of one length are better conditioned.
  const Tensor lengths = linalg::vector_norm(powers, 0);
  const double cutoff = static_cast<double>(x.size()) * format_of(places.dtype()).epsilon();
  const Tensor scaled = matmul(linalg::pinv(powers / lengths, cutoff), y * stood_along(importance, 0, y.ndim()));
  return astype(scaled / stood_along(lengths, 0, y.ndim()), promote(promote(x.dtype(), y.dtype()), default_float()));
}

Tensor logspace(double start, double stop, std::int64_t num, double base, const LinspaceOptions& options) {
  const DType dtype = options.dtype.value_or(default_float());
  return astype(pow(base, linspace(start, stop, num, {options.endpoint, float64, options.device})), dtype);
}

Tensor hanning(std::int64_t size, const MakeOptions& options) { return cosine_window(size, 0.5, 0.5, 0, options); }
Tensor hamming(std::int64_t size, const MakeOptions& options) { return cosine_window(size, 0.54, 0.46, 0, options); }
Tensor blackman(std::int64_t size, const MakeOptions& options) { return cosine_window(size, 0.42, 0.5, 0.08, options); }

}  // namespace wgx
