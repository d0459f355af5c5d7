/// Running totals along an axis. A pending elementwise input runs inside the scan's kernel.
/// With no axis, the input is flattened first. They give the same bits on each run on one device.
#pragma once

#include "wgx/tensor.hpp"

namespace wgx {

struct ScanOptions {
  /// Leave each element out of its own total. The first is then 0 for a sum, 1 for a product, and the dtype's
  /// highest or lowest value (infinity for floats) for a minimum or a maximum.
  bool exclusive = false;
  /// Run from the last element to the first.
  bool reverse = false;
  /// What the elements are cast to, and the result is.
  std::optional<DType> dtype{};
};

/// Integers give int64 or uint64, and bool gives int32. 16-bit floats accumulate in float32.
WGX_API Tensor cumsum(const Tensor& x, std::optional<int> axis = {}, const ScanOptions& options = {});
WGX_API Tensor cumprod(const Tensor& x, std::optional<int> axis = {}, const ScanOptions& options = {});

/// The values alone. From the first NaN on, they are NaN.
WGX_API Tensor cummin(const Tensor& x, std::optional<int> axis = {}, const ScanOptions& options = {});
WGX_API Tensor cummax(const Tensor& x, std::optional<int> axis = {}, const ScanOptions& options = {});

}  // namespace wgx
