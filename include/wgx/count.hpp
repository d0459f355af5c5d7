/// Counting values. A pending elementwise input runs inside the kernel that counts.
#pragma once

#include "wgx/tensor.hpp"

namespace wgx {

/// The most bins of a histogram.
inline constexpr std::int64_t max_bins = std::int64_t{1} << 24;

struct HistogramOptions {
  /// `{low, high}`, or nothing.
  struct Range {
    Range() = default;
    Range(double low, double high) : bounds({low, high}) {}

    std::optional<std::pair<double, double>> bounds;
  };

  std::int64_t bins = 256;
  /// By default from the lowest to the highest finite value. One of no width grows by a half to either side.
  Range range{};
  /// In place of those two, edges that rise. It then waits, and raises if they do not.
  std::optional<Tensor> edges{};
  /// What each element adds in place of 1. The counts then have their dtype.
  std::optional<Tensor> weights{};
  /// Divide by the total and by each bin's width.
  bool density = false;
};

struct Histogram {
  Tensor counts;  ///< int32, one for each bin.
  Tensor edges;   ///< One more than there are bins. Floats keep their dtype, and integers give that of their mean.
};

/// NumPy's histogram of all elements. A bin holds its lower edge, and the last holds both.
/// NaN and values outside the range are left out. It does not wait for the device.
WGX_API Histogram histogram(const Tensor& x, const HistogramOptions& options = {});

struct BincountOptions {
  /// What each element adds in place of 1. The result is then float32, or float64 for weights of 64 bits.
  std::optional<Tensor> weights{};
  /// The result has at least this many elements.
  std::int64_t minlength = 0;
};

/// How often each of 0, 1, 2, ... is in `x`, which is 1-d and holds integers that are not negative.
/// It waits for the device once, for the size of its int32 result.
WGX_API Tensor bincount(const Tensor& x, const BincountOptions& options = {});

}  // namespace wgx
