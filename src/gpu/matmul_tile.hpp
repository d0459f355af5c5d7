// The tiled matmul kernel.
#pragma once

#include "gpu/backend.hpp"

namespace wgx::gpu {

struct TilePlan {
  MatmulTile tile{};
  // k is cut into `splits` parts of `chunk`.
  std::int64_t splits = 1;
  std::int64_t chunk = 0;
};

TilePlan plan_tiles(const Backend& backend, const Matrices& matrices);

// out = tail(the product of each part of k), where everything fits a binding. `tail` and `out` have one shape, whose
// row-major order is that of (splits, batch..., m, n).
void multiply_tiles(Backend& backend, const Matrices& matrices, const TilePlan& plan, const Expression& tail,
                    const Operand& out);

}  // namespace wgx::gpu
