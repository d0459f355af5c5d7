// How a product is cut into tiles, with or without matrix units.
#pragma once

#include <limits>

#include "gpu/kernels/launch.hpp"

namespace wgx::gpu {

// The product is `batches` matrices of m by n. Each workgroup takes `chunk` values of k.
template <class AnyTile>
struct ProductPlan {
  AnyTile tile{};
  std::int64_t batches = 1, m = 1, n = 1, k = 1;
  std::int64_t splits = 1;
  std::int64_t chunk = 0;

  [[nodiscard]] std::int64_t workgroups() const { return batches * splits * ceil_div(m, tile.m) * ceil_div(n, tile.n); }

  // Of adding up the parts, in cycles.
  [[nodiscard]] double merge_time(const TileCosts& costs) const {
    const double each = 80 + static_cast<double>(batches * m * n) / 128;
    return splits == 1 ? 0 : costs.merge + static_cast<double>(splits) * each;
  }

  // Runs a kernel that includes tile_place.wgsl. It does that many products in the time that a byte takes.
  void run(Launch& launch, std::size_t batch_rank, std::int64_t pace) const {
    launch.set("DEPTH", tile.k)
        .set("RAGGED", k % tile.k != 0)
        .set("BATCH_RANK", static_cast<std::int64_t>(batch_rank))
        .pass("m", m)
        .pass("n", n)
        .pass("k", k)
        .pass("chunk", chunk)
        .pass("tiles_m", ceil_div(m, tile.m))
        .pass("tiles_n", ceil_div(n, tile.n))
        .pass("batches", batches)
        .pass("planes", batches * splits)
        .run(workgroups(), batches * m * n * (4 + k / pace));
  }
};

// The tile that should be fastest for these sizes. It splits k further, up to `most_splits` ways, if that pays.
template <class AnyTile>
ProductPlan<AnyTile> fastest_plan(ProductPlan<AnyTile> sizes, const std::vector<AnyTile>& tiles,
                                  std::int64_t most_splits, const TileCosts& costs,
                                  double (*time_of)(const ProductPlan<AnyTile>&, const TileCosts&)) {
  const std::int64_t fewest_splits = sizes.splits;
  ProductPlan<AnyTile> best = sizes;
  double least = std::numeric_limits<double>::infinity();
  for (const AnyTile& tile : tiles) {
    sizes.tile = tile;
    for (std::int64_t splits = fewest_splits; splits <= most_splits; splits += 1 + splits / 4) {
      sizes.chunk = round_up(ceil_div(sizes.k, splits), tile.k);
      sizes.splits = ceil_div(sizes.k, sizes.chunk);
      if (const double time = time_of(sizes, costs) + sizes.merge_time(costs); time < least)
        std::tie(least, best) = std::pair(time, sizes);
      if (sizes.workgroups() >= 2 * costs.cores) break;
    }
  }
  return best;
}

}  // namespace wgx::gpu
