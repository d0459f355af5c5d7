/// Sorting. Equal values, 0 and -0 among them, keep their order.
#pragma once

#include "wgx/tensor.hpp"

namespace wgx {

struct SortOptions {
  bool descending = false;
};

/// NaN comes last in either direction. With std::nullopt for the axis, the input is flattened first.
WGX_API Tensor sort(const Tensor& x, std::optional<int> axis = -1, const SortOptions& options = {});
/// The int32 indices along the axis that sort `x`.
WGX_API Tensor argsort(const Tensor& x, std::optional<int> axis = -1, const SortOptions& options = {});

struct TopKOptions {
  bool largest = true;
};

struct TopK {
  Tensor values;
  Tensor indices;  ///< int32.
};

/// The k largest along an axis, from the largest down; or the smallest, from the smallest up. As in PyTorch, NaN
/// counts as the largest. With the whole size for k, it is a sort that gives both values and indices.
WGX_API TopK topk(const Tensor& x, std::int64_t k, int axis = -1, const TopKOptions& options = {});

struct SearchOptions {
  /// "left" gives the first place that would do, and "right" the last.
  std::string side = "left";
  /// The indices that sort `a`, if that is not sorted itself.
  std::optional<Tensor> sorter{};
};

/// For each element of `v`, the int32 place where it would go into `a`, which is 1-d and in the order of sort().
WGX_API Tensor searchsorted(const Tensor& a, const Argument& v, const SearchOptions& options = {});

}  // namespace wgx
