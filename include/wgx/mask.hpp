/// Masks. One of any dtype counts where it is not zero. Pending elementwise inputs run inside these kernels.
#pragma once

#include "wgx/tensor.hpp"

namespace wgx {

/// `x` with `value` where the mask is set. The mask and the value broadcast to `x`, whose dtype stays: a plain number
/// beyond an integer dtype's range is an error. The result is pending, as elementwise math is.
WGX_API Tensor masked_fill(const Tensor& x, const Tensor& mask, const Argument& value);

/// The elements where the mask is set, as a 1-d tensor in row-major order. The two broadcast together.
/// It waits for the device once, for the size of its result.
WGX_API Tensor masked_select(const Tensor& x, const Tensor& mask);

/// For each axis, the int32 indices of the elements that are not zero, in row-major order. It waits once too.
WGX_API std::vector<Tensor> nonzero(const Tensor& x);

}  // namespace wgx
