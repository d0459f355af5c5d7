// The reduction that a thin matmul is built on.
#pragma once

#include "gpu/kernels/backend.hpp"

namespace wgx::gpu {

// Sums the last axis of `terms` and runs a tail on the sums, whose size it keeps. Gives false, with nothing done, if
// the tail cannot take their shape.
bool sum_with_tail(Backend& backend, const Expression& terms, const Expression& tail, const Operand& out);

}  // namespace wgx::gpu
