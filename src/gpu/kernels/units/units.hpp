// Products of float16 on matrix units, with float32 sums. Each gives false, with nothing done, where that cannot be.
#pragma once

#include "backend/convolution.hpp"
#include "backend/matrices.hpp"
#include "gpu/kernels/backend.hpp"

namespace wgx::gpu {

bool multiply_on_units(Backend& backend, const backend::Matrices& matrices, const Expression& tail, const Operand& out);
bool convolve_on_units(Backend& backend, const backend::Convolution& conv, const Expression& tail, const Operand& out);

}  // namespace wgx::gpu
