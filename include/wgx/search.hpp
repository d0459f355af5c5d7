/// NumPy's functions that look for values. One whose size depends on the values waits for the device.
#pragma once

#include "wgx/reduce.hpp"

namespace wgx {

struct UniqueOptions {
  /// Compare whole slices along this axis, and not elements.
  std::optional<int> axis{};
  /// Whether all NaNs count as one.
  bool equal_nan = true;
  /// Which other members of the result to fill in.
  bool with_indices = false;
  bool with_inverse = false;
  bool with_counts = false;
};

struct Unique {
  Tensor values;   ///< Sorted.
  Tensor indices;  ///< Where each is first.
  Tensor inverse;  ///< For each of the input, its place among the values.
  Tensor counts;
};

WGX_API Unique unique(const Tensor& x, const UniqueOptions& options = {});
/// Whether each element is among the others.
WGX_API Tensor isin(const Tensor& x, const Tensor& others);
/// Sorted, with each value once.
WGX_API Tensor union1d(const Tensor& a, const Tensor& b);
WGX_API Tensor intersect1d(const Tensor& a, const Tensor& b);
WGX_API Tensor setdiff1d(const Tensor& a, const Tensor& b);

/// nonzero(), as a row for each element, and for the flattened tensor.
WGX_API Tensor argwhere(const Tensor& x);
WGX_API Tensor flatnonzero(const Tensor& x);

/// With the elements at those places where a sort would put them, and no larger one before. They do sort.
WGX_API Tensor partition(const Tensor& x, const std::vector<std::int64_t>& kth, std::optional<int> axis = -1);
WGX_API Tensor argpartition(const Tensor& x, const std::vector<std::int64_t>& kth, std::optional<int> axis = -1);
/// The indices that sort by the last key, and by the ones before it where that ties.
WGX_API Tensor lexsort(const std::vector<Tensor>& keys, int axis = -1);

/// The choice of the first condition that holds.
WGX_API Tensor select(const std::vector<Tensor>& conditions, const std::vector<Argument>& choices,
                      const Argument& otherwise = 0);
/// `x` with the values where take_along_axis would read. Pass `std::move(x)` to let it write in place.
WGX_API Tensor put_along_axis(Tensor x, const Tensor& indices, const Argument& values, std::optional<int> axis);

/// Whether the shapes and all elements are the same, as a 0-d tensor.
WGX_API Tensor array_equal(const Tensor& a, const Tensor& b, bool equal_nan = false);

}  // namespace wgx
