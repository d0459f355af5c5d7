// The discrete Fourier transform along one axis, as passes of ir::Fourier.
#pragma once

#include "ir/science.hpp"
#include "wgx/tensor.hpp"

namespace wgx {

struct Transform {
  bool inverse = false;
  double factor = 1;
  // How many of its terms are wanted.
  std::int64_t kept = 0;
};

// Of (outer, n, inner), which is not empty and fills its lanes.
Tensor transformed(const Tensor& x, const Transform& how);

// These are worked out on the host, and each device keeps the last few.
Tensor roots_for(const ir::Fourier& pass, DType dtype, const Device& device);
// exp(-i pi k^2 / n) for k below n.
Tensor chirp(std::int64_t n, DType dtype, const Device& device);

}  // namespace wgx
