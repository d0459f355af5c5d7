/// Reading and adding by index. Indices are of any integer dtype, and negative ones count from the end.
///
/// They are checked on the device, without a wait. One that is out of range raises IndexError when the result, or
/// anything computed from it, is read. Other tensors and the device are unharmed.
#pragma once

#include "wgx/tensor.hpp"

namespace wgx {

/// Rows of a 2-d table, with the shape `indices.shape + (table.shape[1],)`. Here a negative index is out of range.
WGX_API Tensor embedding(const Tensor& table, const Tensor& indices);

/// `x[:, indices]` for axis 1: the axes of `indices` take that axis's place. With no axis, `x` is flattened first.
WGX_API Tensor take(const Tensor& x, const Tensor& indices, std::optional<int> axis = {});

/// `result[i, j] = x[i, indices[i, j]]` for axis 1. The two have equally many axes, and the others broadcast.
WGX_API Tensor take_along_axis(const Tensor& x, const Tensor& indices, std::optional<int> axis = -1);

/// `x` with `x[:, indices] += values` for axis 1, where an index that repeats adds each time, as in numpy.add.at.
/// `values` broadcasts to the shape that take() would give. The same bits come out on each run on one device.
/// Pass `std::move(x)` to let it write in place.
WGX_API Tensor scatter_add(Tensor x, const Tensor& indices, const Argument& values, int axis = 0);

}  // namespace wgx
