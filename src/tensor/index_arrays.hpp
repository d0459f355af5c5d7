// NumPy's advanced indexing: an index that holds masks or tensors of integers.
#pragma once

#include "wgx/tensor.hpp"

namespace wgx {

bool has_arrays(const std::vector<Index>& index);

Tensor index_by_arrays(const Tensor& x, const std::vector<Index>& index);
void assign_by_arrays(Tensor& x, const std::vector<Index>& index, const Argument& value);

}  // namespace wgx
