/// Reductions. A pending elementwise input runs inside the reduction's kernel.
/// They give the same bits on each run on one device. 16-bit floats accumulate in float32.
#pragma once

#include <optional>

#include "wgx/tensor.hpp"

namespace wgx {

struct ReduceOptions {
  /// Keep each reduced axis, with size 1.
  bool keepdims = false;
  /// What the elements are cast to first. It is also the dtype of a sum, a product or a mean.
  std::optional<DType> dtype{};
};

/// Integers give int64 or uint64, and bool gives int32. Of no elements: 0 and 1.
WGX_API Tensor sum(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
WGX_API Tensor prod(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});

/// NaN wins. Of no elements: ShapeError.
WGX_API Tensor min(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
WGX_API Tensor max(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});

/// The int32 position of the first NaN, else of the first extreme. Over several axes it counts in row-major order.
WGX_API Tensor argmin(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
WGX_API Tensor argmax(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});

/// Integers are added exactly, and give float32, or float64 if they have 64 bits. Of no elements: NaN.
WGX_API Tensor mean(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});

struct VarianceOptions {
  bool keepdims = false;
  /// The divisor is the number of elements less this: 1 gives the sample variance.
  double correction = 0;
};

WGX_API Tensor var(const Tensor& x, const Axes& axes = {}, const VarianceOptions& options = {});
WGX_API Tensor std(const Tensor& x, const Axes& axes = {}, const VarianceOptions& options = {});

/// An element counts where it is not zero.
WGX_API Tensor any(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
WGX_API Tensor all(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});
WGX_API Tensor count_nonzero(const Tensor& x, const Axes& axes = {}, const ReduceOptions& options = {});

struct CloseOptions {
  double rtol = 1e-5;
  double atol = 1e-8;
  bool equal_nan = false;
};

/// Whether |a - b| <= atol + rtol * |b|.
WGX_API Tensor isclose(const Argument& a, const Argument& b, const CloseOptions& options = {});
/// The same everywhere, as a 0-d bool tensor. Read it with `.item<bool>()`.
WGX_API Tensor allclose(const Argument& a, const Argument& b, const CloseOptions& options = {});

}  // namespace wgx
