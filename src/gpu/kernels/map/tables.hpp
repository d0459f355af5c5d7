// Loads from tables that are larger than a binding.
#pragma once

#include "gpu/kernels/backend.hpp"

namespace wgx::gpu {

// Does the map, with such a table read a window at a time. Gives false, with nothing done, if it has none.
bool map_with_large_table(Backend& backend, const Expression& expression, std::span<const Operand> outputs);

}  // namespace wgx::gpu
