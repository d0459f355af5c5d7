// The reduction that a thin matmul is built on.
#pragma once

#include "gpu/kernels/backend.hpp"

namespace wgx::gpu {

// Reduces `terms` and runs a tail on the results, whose size it keeps, or which it rounds to halves. Gives false, with
// nothing done, if the tail cannot take their shape.
bool reduce_with_tail(Backend& backend, const ir::Reduce& reduce, const Expression& terms, const Expression& tail,
                      const Operand& out);

}  // namespace wgx::gpu
