/// Views, and functions that rearrange elements. Each means what it does in NumPy.
#pragma once

#include "wgx/tensor.hpp"

namespace wgx {

/// One size may be -1. It copies only where strides cannot express the new shape.
WGX_API Tensor reshape(const Tensor& x, const Shape& shape);
/// With no axes it reverses them.
WGX_API Tensor permute_dims(const Tensor& x, const Axes& axes = {});
WGX_API Tensor broadcast_to(const Tensor& x, const Shape& shape);
/// `axes` are where the new axes stand in the result.
WGX_API Tensor expand_dims(const Tensor& x, const Axes& axes = 0);
/// With no axes it drops all those of size 1.
WGX_API Tensor squeeze(const Tensor& x, const Axes& axes = {});
WGX_API Tensor flip(const Tensor& x, const Axes& axes = {});

/// Float to integer truncates and saturates, and NaN gives 0. Integer to integer wraps.
WGX_API Tensor astype(const Tensor& x, DType dtype);

/// `x` with `x[index] = value`: see Tensor::assign. Pass `std::move(x)` to let it write in place.
WGX_API Tensor slice_update(Tensor x, const std::vector<Index>& index, const Argument& value);

/// Joins tensors along an axis that they have.
WGX_API Tensor concat(const std::vector<Tensor>& tensors, int axis = 0);
/// Joins tensors of one shape along a new axis.
WGX_API Tensor stack(const std::vector<Tensor>& tensors, int axis = 0);

/// Moves elements along axes, and wraps them round. With no axes it rolls the flattened tensor.
WGX_API Tensor roll(const Tensor& x, std::int64_t shift, const Axes& axes = {});
/// A shift for each axis.
WGX_API Tensor roll(const Tensor& x, const std::vector<std::int64_t>& shifts, const Axes& axes);

enum class PadMode : std::uint8_t {
  constant,  ///< 0 0 | 1 2 3 | 0 0
  edge,      ///< 1 1 | 1 2 3 | 3 3
  reflect,   ///< 3 2 | 1 2 3 | 2 1
  wrap,      ///< 2 3 | 1 2 3 | 1 2
};

struct PadOptions {
  PadMode mode = PadMode::constant;
  Scalar constant_values = 0;
};

struct PadWidth {
  // Both are required: NumPy reads a lone number as both.
  PadWidth(std::int64_t before, std::int64_t after) : before(before), after(after) {}

  std::int64_t before;
  std::int64_t after;
};

/// `widths` has an entry for each axis, or one for all: `pad(x, {{1, 2}, {0, 0}})`.
WGX_API Tensor pad(const Tensor& x, const std::vector<PadWidth>& widths, const PadOptions& options = {});
WGX_API Tensor pad(const Tensor& x, std::int64_t width, const PadOptions& options = {});

}  // namespace wgx
