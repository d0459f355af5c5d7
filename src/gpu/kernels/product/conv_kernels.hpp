// The kernels for a convolution whose operands fit a binding each.
#pragma once

#include "backend/convolution.hpp"
#include "gpu/kernels/backend.hpp"

namespace wgx::gpu {

enum class ConvKernel : std::uint8_t { tiles, direct, long_rows };

ConvKernel choose_kernel(const backend::Convolution& conv);

// For `tiles`, strides must be able to make the weights a matrix for each group.
void convolve_fitting(Backend& backend, ConvKernel kernel, const backend::Convolution& conv, const Expression& tail,
                      const Operand& out);

}  // namespace wgx::gpu
