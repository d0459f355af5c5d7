// x[index] in a formula, where the index may hold one mask or one array of integers.
#pragma once

#include "formula/value.hpp"

namespace wgx::formula {

Tensor indexed(const Tensor& x, const Converter& index);

// x[index] = value.
void assign_indexed(Tensor& x, const Converter& index, const Argument& value);

}  // namespace wgx::formula
