// Weighted means, covariances, and the reductions that leave NaN out.
#include "wgx/statistics.hpp"

#include "composed/helpers.hpp"
#include "wgx/arrange.hpp"

namespace wgx {
namespace {

Tensor nan_as(const Tensor& x, double value) { return is_inexact(x.dtype()) ? where(isnan(x), value, x) : x; }

Tensor extreme(const Tensor& x, const Axes& axes, const ReduceOptions& options, bool largest) {
  const Tensor found = largest ? max(nan_as(x, -HUGE_VAL), axes, options) : min(nan_as(x, HUGE_VAL), axes, options);
  return is_inexact(found.dtype()) ? where(all(isnan(x), axes, {options.keepdims}), not_a_number, found) : found;
}

Tensor place_of_extreme(const Tensor& x, const Axes& axes, const ReduceOptions& options, bool largest) {
  if (is_inexact(x.dtype()))
    require_all(any(~isnan(x), axes), largest ? "nanargmax" : "nanargmin", "all of a slice is NaN");
  return largest ? argmax(nan_as(x, -HUGE_VAL), axes, options) : argmin(nan_as(x, HUGE_VAL), axes, options);
}

Tensor as_variables(const Tensor& x, bool rowvar) {
  require_ndim(x, 0, 2, "cov");
  return rowvar || x.ndim() < 2 ? atleast_2d(x) : x.T();
}

Tensor checked_weights(const Tensor& weights, const Tensor& variables, std::string_view name) {
  if (weights.shape() != Shape(variables.shape(1)))
    fail<ShapeError>("cov", "{} of shape {} do not suit {} observations", name, weights.shape(), variables.shape(1));
  require_all(weights >= 0, "cov", text("{} cannot be negative", name));
  return astype(weights, real_dtype(variables.dtype()));
}

Tensor clipped_parts(const Tensor& x) {
  return is_complex(x.dtype()) ? from_parts(clip(real(x), -1, 1), clip(imag(x), -1, 1)) : clip(x, -1, 1);
}

}  // namespace

Tensor ptp(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return max(x, axes, options) - min(x, axes, options);
}

Tensor average(const Tensor& x, const Axes& axes, const AverageOptions& options) {
  if (!options.weights) return mean(x, axes, {options.keepdims});
  const DType dtype = promote(quotient_dtype(x.dtype()), options.weights->dtype());
  Tensor weights = astype(*options.weights, widened(dtype));
  if (weights.shape() != x.shape()) {
    const Shape named = resolve_axes(axes, x.ndim(), "average");
    if (axes.all() || Layout::dense(x.shape()).select(named).shape != weights.shape())
      fail<ShapeError>("average", "weights of shape {} suit neither shape {} nor the axes that are given",
                       weights.shape(), x.shape());
    while (weights.ndim() < x.ndim()) weights = expand_dims(weights, -1);
    const Shape leading = resolve_axes({}, named.size(), "average");
    weights = moveaxis(weights, std::vector(leading.begin(), leading.end()), axes);
  }
  const Tensor total = sum(weights, axes, {options.keepdims});
  require_all(total != 0, "average", "the weights add up to 0");
  return astype(sum(x * weights, axes, {options.keepdims}) / total, dtype);
}

Tensor cov(const Tensor& x, const CovarianceOptions& options) {
  Tensor rows = as_variables(x, options.rowvar);
  if (options.y)
    rows = concat({rows, as_variables(*options.y, options.rowvar || atleast_2d(*options.y).shape(0) == 1)});
  rows = astype(rows, options.dtype.value_or(promote(rows.dtype(), default_float())));
  if (!options.fweights && !options.aweights) {
    rows = contiguous(rows - mean(rows, 1, {true}));
    return squeeze(matmul(rows, adjoint(rows)) /
                   std::max(static_cast<double>(rows.shape(1)) - options.correction, 0.0));
  }
  const Tensor one = ones(rows.shape(1), like(rows, real_dtype(rows.dtype())));
  if (options.fweights) require_all(*options.fweights == floor(*options.fweights), "cov", "fweights must be whole");
  const Tensor importance = options.aweights ? checked_weights(*options.aweights, rows, "aweights") : one;
  const Tensor weights = importance * (options.fweights ? checked_weights(*options.fweights, rows, "fweights") : one);
  rows = contiguous(rows - average(rows, 1, {true, weights}));
  const Tensor freedom = sum(weights) - options.correction * sum(weights * importance) / sum(weights);
  return squeeze(matmul(rows, adjoint(rows * weights)) / maximum(freedom, 0));
}

Tensor corrcoef(const Tensor& x, const CovarianceOptions& options) {
  const Tensor both = cov(x, options);
  const Tensor deviations = sqrt(real(diagonal(atleast_2d(both))));
  return reshape(clipped_parts(both / expand_dims(deviations, 1) / deviations), both.shape());
}

Tensor nansum(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return sum(nan_as(x, 0), axes, options);
}
Tensor nanprod(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return prod(nan_as(x, 1), axes, options);
}
Tensor nanmin(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return extreme(x, axes, options, false);
}
Tensor nanmax(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return extreme(x, axes, options, true);
}
Tensor nanargmin(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return place_of_extreme(x, axes, options, false);
}
Tensor nanargmax(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return place_of_extreme(x, axes, options, true);
}

Tensor nanmean(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  if (!is_inexact(x.dtype())) return mean(x, axes, options);
  const DType dtype = options.dtype.value_or(x.dtype());
  const Tensor total = nansum(x, axes, {options.keepdims, widened(dtype)});
  return astype(total / astype(count_nonzero(~isnan(x), axes, {options.keepdims}), real_dtype(total.dtype())), dtype);
}

Tensor nanvar(const Tensor& x, const Axes& axes, const VarianceOptions& options) {
  if (!is_inexact(x.dtype())) return var(x, axes, options);
  const Tensor wide = astype(x, widened(x.dtype()));
  const Tensor total =
      sum(where(isnan(x), 0, square(abs(wide - nanmean(wide, axes, {true})))), axes, {options.keepdims});
  const Tensor freedom = astype(count_nonzero(~isnan(x), axes, {options.keepdims}), total.dtype()) - options.correction;
  return astype(where(freedom > 0, total / freedom, not_a_number), real_dtype(x.dtype()));
}

Tensor nanstd(const Tensor& x, const Axes& axes, const VarianceOptions& options) {
  if (!is_inexact(x.dtype())) return wgx::std(x, axes, options);
  return astype(sqrt(nanvar(astype(x, widened(x.dtype())), axes, options)), real_dtype(x.dtype()));
}

Tensor nan_to_num(const Tensor& x, const NanToNumOptions& options) {
  if (is_complex(x.dtype())) return from_parts(nan_to_num(real(x), options), nan_to_num(imag(x), options));
  if (!is_floating(x.dtype())) return x;
  const double largest = format_of(x.dtype()).largest();
  return where(x == HUGE_VAL, options.posinf.value_or(largest),
               where(x == -HUGE_VAL, options.neginf.value_or(-largest), nan_as(x, options.nan)));
}

}  // namespace wgx
