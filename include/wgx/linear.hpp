/// Linear algebra.
#pragma once

#include "wgx/tensor.hpp"

namespace wgx {

/// NumPy's matmul, with vectors, batches and broadcasting, for floats and 32-bit integers.
/// It stays pending, so that elementwise work on its result runs in its kernel. float16 accumulates in float32.
WGX_API Tensor matmul(const Tensor& a, const Tensor& b);

}  // namespace wgx
