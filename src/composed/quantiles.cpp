// Medians and quantiles, from sorted rows.
#include "composed/helpers.hpp"
#include "tensor/index.hpp"
#include "wgx/statistics.hpp"

namespace wgx {
namespace {

enum class Method : std::uint8_t { linear, lower, higher, nearest, midpoint };

class Sorted {
 public:
  Sorted(const Tensor& x, const Axes& axes, bool keepdims, bool skips_nan, std::string_view function)
      : rows_(x, axes, keepdims, function), skips_nan_(skips_nan && is_inexact(x.dtype())) {
    if (rows_.matrix.shape(1) == 0) rows_.matrix = full({rows_.matrix.shape(0), 1}, not_a_number, like(as_inexact(x)));
    rows_.matrix = sort(rows_.matrix);
  }

  [[nodiscard]] const Shape& shape() const { return rows_.result; }
  [[nodiscard]] bool has_one_length() const { return !skips_nan_; }
  [[nodiscard]] std::int64_t last_place() const { return rows_.matrix.shape(1) - 1; }
  // A column, with each row's last place that counts.
  [[nodiscard]] Tensor last_places() const {
    if (!skips_nan_) return full({1, 1}, last_place(), like(rows_.matrix, int32));
    return maximum(astype(count_nonzero(~isnan(rows_.matrix), 1, {true}), int32) - 1, 0);
  }

  [[nodiscard]] Tensor at(std::int64_t place) const { return along(rows_.matrix, 1, Slice{place, place + 1}); }
  [[nodiscard]] Tensor at(const Tensor& places) const {
    return take_along_axis(rows_.matrix, astype(places, int32), 1);
  }

  // NaN is sorted last.
  [[nodiscard]] Tensor with_nan(const Tensor& values) const {
    return skips_nan_ || !is_inexact(rows_.matrix.dtype()) ? values
                                                           : where(isnan(at(last_place())), at(last_place()), values);
  }

 private:
  Rows rows_;
  bool skips_nan_;
};

Tensor middle(const Tensor& x, const Axes& axes, bool keepdims, bool skips_nan, std::string_view function) {
  const Sorted sorted(x, axes, keepdims, skips_nan, function);
  const auto between = [&](const auto& low, const auto& high) {
    const DType dtype = quotient_dtype(x.dtype());
    const Tensor a = astype(sorted.at(low), widened(dtype));
    const Tensor b = astype(sorted.at(high), widened(dtype));
    return reshape(astype(sorted.with_nan(where(a == b, a, (a + b) / 2)), dtype), sorted.shape());
  };
  if (sorted.has_one_length()) return between(sorted.last_place() / 2, (sorted.last_place() + 1) / 2);
  const Tensor last = sorted.last_places();
  return between(last >> 1, (last + 1) >> 1);
}

// `place` is a double, or a tensor of them.
Tensor interpolated(const Sorted& sorted, const auto& place, Method method, DType dtype) {
  const auto whole = [&](Tensor (*of_tensor)(const Argument&), double (*of_number)(double)) {
    if constexpr (std::same_as<decltype(place), const double&>) {
      return static_cast<std::int64_t>(of_number(place));
    } else {
      return of_tensor(place);
    }
  };
  const auto below = whole(wgx::floor, std::floor);
  const auto above = whole(wgx::ceil, std::ceil);
  if (method == Method::lower) return sorted.at(below);
  if (method == Method::higher) return sorted.at(above);
  if (method == Method::nearest) return sorted.at(whole(wgx::round, std::nearbyint));
  const Tensor a = astype(sorted.at(below), widened(dtype));
  const Tensor b = astype(sorted.at(above), widened(dtype));
  const Tensor share = beside(a, method == Method::linear ? Argument(place - below) : Argument(0.5), a.dtype());
  // From the nearer end, so that both ends are exact.
  return astype(where(a == b, a, where(share < 0.5, a + (b - a) * share, b - (b - a) * (1 - share))), dtype);
}

Tensor quantiles(const Tensor& x, const Argument& q, double unit, const Axes& axes, const QuantileOptions& options,
                 bool skips_nan, std::string_view function) {
  require_real(node_of(x, function)->dtype, function);
  const auto method = static_cast<Method>(
      choice_of(options.method, {"linear", "lower", "higher", "nearest", "midpoint"}, function, "method"));
  const Scalar* number = q.number();
  require_real(q, function);
  if (number != nullptr && (std::isnan(number->value()) || number->value() < 0 || number->value() > unit))
    fail<ArgumentError>(function, "q is {}, and must be from 0 to {}", number->value(), unit);
  const Sorted sorted(x, axes, options.keepdims, skips_nan, function);
  const DType dtype =
      quotient_dtype(number != nullptr ? x.dtype() : promote(x.dtype(), quotient_dtype(q.tensor()->dtype())));
  if (number != nullptr && sorted.has_one_length()) {
    const double place = number->value() / unit * static_cast<double>(sorted.last_place());
    return reshape(sorted.with_nan(interpolated(sorted, place, method, dtype)), sorted.shape());
  }
  const Tensor given = beside(x, q, float64);
  // NumPy finds the places in the dtype of q.
  const bool is_single = Defaults::are_wide() && number == nullptr && q.tensor()->dtype() == float32;
  const auto rounded = [&](const Tensor& exact) { return is_single ? astype(astype(exact, float32), float64) : exact; };
  const Tensor fractions = rounded(flat(given) / unit);
  const Tensor check =
      checked_below(astype(~((fractions >= 0) & (fractions <= 1)), int32), 1, "quantile, whose q is out of range");
  const Tensor last = sorted.last_places();
  const Tensor places = minimum(rounded(where(check, 0, clip(fractions, 0, 1)) * last), last);
  return reshape(sorted.with_nan(interpolated(sorted, places, method, dtype)).T(),
                 joined(given.shape(), sorted.shape()));
}

}  // namespace

Tensor median(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return middle(astype(x, options.dtype.value_or(x.dtype())), axes, options.keepdims, false, "median");
}
Tensor nanmedian(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return middle(astype(x, options.dtype.value_or(x.dtype())), axes, options.keepdims, true, "nanmedian");
}
Tensor quantile(const Tensor& x, const Argument& q, const Axes& axes, const QuantileOptions& options) {
  return quantiles(x, q, 1, axes, options, false, "quantile");
}
Tensor nanquantile(const Tensor& x, const Argument& q, const Axes& axes, const QuantileOptions& options) {
  return quantiles(x, q, 1, axes, options, true, "nanquantile");
}
Tensor percentile(const Tensor& x, const Argument& q, const Axes& axes, const QuantileOptions& options) {
  return quantiles(x, q, 100, axes, options, false, "percentile");
}
Tensor nanpercentile(const Tensor& x, const Argument& q, const Axes& axes, const QuantileOptions& options) {
  return quantiles(x, q, 100, axes, options, true, "nanpercentile");
}

}  // namespace wgx
