// Comparisons that promotion alone would get wrong.
#pragma once

#include <optional>

#include "ir/op.hpp"
#include "wgx/tensor.hpp"

namespace wgx {

// Of integers with a number that their dtype does not hold, or of uint64 with signed integers. Unset for any other.
std::optional<Tensor> compare_exactly(ir::Op op, const Argument& a, const Argument& b);

}  // namespace wgx
