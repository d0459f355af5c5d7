// The host's side of tiles.wgsl, which matmul and conv share.
#pragma once

#include "gpu/kernels/product/plan.hpp"
#include "gpu/kernels/product/tail.hpp"

namespace wgx::gpu {

using TilePlan = ProductPlan<Tile>;

// Takes the tile that should be fastest for the plan's sizes, and splits k further, up to `most_splits` ways, if that
// pays. A value has that many words.
TilePlan choose_tile(const Backend& backend, TilePlan sizes, std::span<const Tile> tiles, std::int64_t most_splits,
                     int words = 1);

// Tells the kernel how a side's items lie in the tile. Each is 4 rows by `width` values of k.
void describe_items(Launch& launch, int side, const Tile& tile, bool along_k, int width);

// Tells the kernel to read a side from a matrix that fits a binding: (batch..., m, k) or (batch..., k, n).
void describe_matrix(Launch& launch, int side, Operand operand, const Tile& tile, const DeviceLimits& limits);

// multiply(tail, out) launches a kernel that makes a product in `splits` parts, in rows of that width. This runs the
// tail in that kernel, or else in one that adds the parts up.
void finish_in_parts(Backend& backend, DType dtype, std::int64_t splits, std::int64_t width, const Expression& tail,
                     const Operand& out, const std::function<void(const Expression&, const Operand&)>& multiply);

// With both sides described. With splits, the result has a product for each.
void run_tiles(const Backend& backend, TailLaunch& tail, const TilePlan& plan, DType dtype, std::size_t batch_rank);

}  // namespace wgx::gpu
