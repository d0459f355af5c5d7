// Adding many values to a small target, with no sort.
#pragma once

#include "gpu/kernels/backend.hpp"

namespace wgx::gpu {

// Does an ir::Scatter, or gives false with nothing done where sorting is better.
bool tally(Backend& backend, const Work& work);

}  // namespace wgx::gpu
