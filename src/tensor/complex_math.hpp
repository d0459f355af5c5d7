// The elementwise ops on complex numbers, made of those on reals.
#pragma once

#include "ir/op.hpp"
#include "wgx/tensor.hpp"

namespace wgx {

bool takes_complex(ir::Op op);

// The arguments have one shape, and but for a condition one complex dtype.
Tensor complex_op(ir::Op op, std::span<const Tensor> arguments);

// By multiplying, which is exact where the result can be.
Tensor whole_power(const Tensor& z, int exponent);

Tensor from_parts(const Tensor& real, const Tensor& imag);

}  // namespace wgx
