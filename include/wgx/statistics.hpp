/// NumPy's statistics. Unless one says otherwise, none waits for the device.
#pragma once

#include "wgx/count.hpp"
#include "wgx/reduce.hpp"

namespace wgx {

struct QuantileOptions {
  bool keepdims = false;
  /// Between two elements: "linear", "lower", "higher", "nearest" or "midpoint".
  std::string method = "linear";
};

/// NaN wins. The axes of `q` come first in the result. One that is out of range in a tensor raises when that is read.
WGX_API Tensor quantile(const Tensor& x, const Argument& q, const Axes& axes = {}, const QuantileOptions& options = {});
WGX_API Tensor percentile(const Tensor& x, const Argument& q, const Axes& axes = {},
                          const QuantileOptions& options = {});
WGX_API Tensor median(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
/// The largest less the smallest.
WGX_API Tensor ptp(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});

struct AverageOptions {
  bool keepdims = false;
  /// Of the shape of x, or of those axes. With them it waits, and raises if they add up to 0.
  std::optional<Tensor> weights{};
};

WGX_API Tensor average(const Tensor& x, const Axes& axes = {}, const AverageOptions& options = {});

struct CovarianceOptions {
  /// More variables.
  std::optional<Tensor> y{};
  /// Whether a variable is a row, and not a column.
  bool rowvar = true;
  double correction = 1;
  /// How often each observation was made, and how much it counts.
  std::optional<Tensor> fweights{};
  std::optional<Tensor> aweights{};
  std::optional<DType> dtype{};
};

WGX_API Tensor cov(const Tensor& x, const CovarianceOptions& options = {});
WGX_API Tensor corrcoef(const Tensor& x, const CovarianceOptions& options = {});

// These leave NaN out.

WGX_API Tensor nansum(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
WGX_API Tensor nanprod(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
WGX_API Tensor nanmean(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
WGX_API Tensor nanvar(const Tensor& x, const Axes& axes = {}, const VarianceOptions& options = {});
WGX_API Tensor nanstd(const Tensor& x, const Axes& axes = {}, const VarianceOptions& options = {});
WGX_API Tensor nanmin(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
WGX_API Tensor nanmax(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
/// They wait, and raise if all of a slice is NaN.
WGX_API Tensor nanargmin(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
WGX_API Tensor nanargmax(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
WGX_API Tensor nanmedian(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
WGX_API Tensor nanquantile(const Tensor& x, const Argument& q, const Axes& axes = {},
                           const QuantileOptions& options = {});
WGX_API Tensor nanpercentile(const Tensor& x, const Argument& q, const Axes& axes = {},
                             const QuantileOptions& options = {});

struct NanToNumOptions {
  double nan = 0;
  /// By default the largest finite numbers.
  std::optional<double> posinf{};
  std::optional<double> neginf{};
};

WGX_API Tensor nan_to_num(const Tensor& x, const NanToNumOptions& options = {});

/// As histogram(), in two dimensions. The counts are floats.
struct Histogram2d {
  Tensor counts;
  Tensor x_edges;
  Tensor y_edges;
};

/// `weights` and `density` are taken from `x_options`.
WGX_API Histogram2d histogram2d(const Tensor& x, const Tensor& y, const HistogramOptions& x_options = {10},
                                const HistogramOptions& y_options = {10});

/// The bin of each element, between edges that rise or fall. It waits, and raises if they do neither.
WGX_API Tensor digitize(const Tensor& x, const Tensor& edges, bool right = false);

}  // namespace wgx
