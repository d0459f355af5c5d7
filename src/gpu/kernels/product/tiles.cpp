#include "gpu/kernels/product/tiles.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

// In cycles, roughly.
double estimated_time(const TilePlan& plan, const TileCosts& costs) {
  const Tile& tile = plan.tile;
  // A thread with few outputs, and a small tile, load more for each product.
  const double loads = costs.per_read * (tile.quads_m + tile.quads_n) / (tile.quads_m * tile.quads_n) +
                       costs.per_load * (1.0 / tile.m + 1.0 / tile.n);
  const double step = static_cast<double>(tile.m * tile.n * tile.k) / 128 * (1 + loads);
  const auto steps = static_cast<double>(ceil_div(plan.chunk, tile.k));
  const std::int64_t per_core = ceil_div(plan.workgroups(), costs.cores);
  // With 128 outputs for each thread, a core has registers for two workgroups, and one alone is hardly faster.
  const bool leaves_one_alone = tile.quads_m * tile.quads_n >= 8 && per_core % 2 == 1;
  const double rounds = static_cast<double>(per_core) + (leaves_one_alone ? costs.alone : 0);
  // The more outputs a thread has, the fewer threads there are to hide the tail's loads.
  const double tail = costs.per_output * tile.m * tile.n * std::max(1, tile.quads_m * tile.quads_n / 2);
  return steps * std::hypot(rounds * step, costs.latency) + rounds * tail;
}

// The widest load along an axis, from `most` down to `least` elements, that every row is aligned for. Else 1.
int vector_width(const Operand& operand, std::size_t dense_axis, int most, int least) {
  const Layout& layout = operand.layout;
  if (layout.strides[dense_axis] != 1) return 1;
  for (int width = most; width >= least; width /= 2) {
    // A buffer ends at a multiple of 16 bytes, which may be inside a larger vector.
    bool aligned =
        layout.offset % width == 0 && (width * itemsize(operand.dtype) <= 16 || layout.shape[dense_axis] % width == 0);
    for (std::size_t axis = 0; axis < layout.rank(); ++axis)
      aligned = aligned && (axis == dense_axis || (layout.strides[axis] >= 0 && layout.strides[axis] % width == 0));
    if (aligned) return width;
  }
  return 1;
}

}  // namespace

TilePlan choose_tile(const Backend& backend, TilePlan sizes, std::span<const Tile> tiles, std::int64_t most_splits,
                     int words) {
  std::vector<Tile> usable;
  std::ranges::copy_if(tiles, std::back_inserter(usable), [&](const Tile& tile) {
    return tile.m * tile.n <= backend.policy.largest_tile &&
           std::cmp_less_equal(tile.most_bytes() * words, backend.limits().max_workgroup_bytes) &&
           std::cmp_less_equal(tile.threads(), backend.limits().max_workgroup_threads);
  });
  return fastest_plan(sizes, usable, most_splits, backend.policy.tile_costs, estimated_time);
}

void describe_items(Launch& launch, int side, const Tile& tile, bool along_k, int width) {
  const int size = side == 0 ? tile.m : tile.n;
  const int per_line = along_k ? tile.k / width : size / 4;
  const int lines = along_k ? size / 4 : tile.k / width;
  launch.set("SIZE", size, side)
      .set("QUADS", side == 0 ? tile.quads_m : tile.quads_n, side)
      .set("ALONG_K", along_k, side)
      .set("WIDTH", width, side)
      .set("PADDING",
           !along_k        ? 0
           : per_line == 4 ? 2
                           : 1,
           side)
      .set("PER_LINE", per_line, side)
      .set("LINES", lines, side)
      .set("ITEMS", ceil_div(lines, tile.threads() / per_line), side);
}

void describe_matrix(Launch& launch, int side, Operand operand, const Tile& tile, const DeviceLimits& limits) {
  launch.set("BINDING", launch.add_input(bind(operand, limits)), side);
  // Its "rows" are m for A, and n for B.
  const Layout& layout = operand.layout;
  const std::size_t batch_rank = layout.rank() - 2;
  const std::size_t dense_axis_if_along_k = batch_rank + 1 - side;
  const std::int64_t row_stride = layout.strides[batch_rank + side];
  const std::int64_t k_stride = layout.strides[dense_axis_if_along_k];
  const bool along_k = std::abs(k_stride) <= std::abs(row_stride);

  const std::size_t dense_axis = along_k ? dense_axis_if_along_k : batch_rank + side;
  // The kernel finds a slice's rows by adding, so each slice must start where a load does.
  const int widest = along_k ? std::gcd(tile.load_width, tile.k / tile.slices) : 4;
  const int vector = vector_width(operand, dense_axis, widest, along_k ? 2 : 4);
  describe_items(launch, side, tile, along_k, along_k ? vector : 1);
  launch.set("PATCHES", 0, side)
      .set("VECTOR", vector > 1 ? vector : 0, side)
      .set("QUAD_LOADS", vector == 4, side)
      .pass("start", layout.offset, side)
      .pass("row_stride", row_stride, side)
      .pass("k_stride", k_stride, side)
      .pass("row_step", row_stride / vector, side)
      .pass("tile_step", tile.k * k_stride / vector, side);
  // The kernel takes the batch number apart from its last axis.
  for (std::size_t d = 0; d < batch_rank; ++d) {
    launch.pass("batch_step", layout.strides[batch_rank - 1 - d], side, d);
    if (side == 0) launch.pass("batch_size", layout.shape[batch_rank - 1 - d], d);
  }
}

void finish_in_parts(Backend& backend, DType dtype, std::int64_t splits, std::int64_t width, const Expression& tail,
                     const Operand& out, const std::function<void(const Expression&, const Operand&)>& multiply) {
  const std::int64_t count = out.layout.count();
  // Narrow results in rows that start inside a word would be written with atomics.
  const bool is_ragged = itemsize(out.dtype) < 4 && width % 4 != 0 && count <= binding_words(backend.limits(), dtype);
  if (splits == 1 && !is_ragged) return multiply(tail, out);

  const auto parts = backend.allocate(itemsize(dtype) * splits * count);
  const Operand each = Operand::dense(*parts, dtype, {splits, count});
  multiply(Expression::of(Operand::product(dtype, each.layout.shape)), each);
  if (splits == 1) return backend.map(tail.reading_product_from(*parts), out);
  constexpr int threads = 64;
  backend::Box box = elementwise_box(tail, out);
  Launch merge(backend, "gpu/kernels/product/merge_tail.wgsl", "merge parts", box, tail, {});
  merge.set_value(lane_of(dtype))
      .set("THREADS", threads)
      .set("PARTS", merge.add_input(webgpu::Binding::whole(*parts)))
      .pass("count", count)
      .pass("splits", splits)
      .run(ceil_div(count, 4 * threads), 4 * splits * count);
}

void run_tiles(const Backend& backend, TailLaunch& tail, const TilePlan& plan, DType dtype, std::size_t batch_rank) {
  const Tile& tile = plan.tile;
  tail.launch()
      .set_value(lane_of(dtype))
      .set("HALF", itemsize(dtype) == 2)
      .set("BRAIN_FLOAT", dtype == bfloat16)
      .set("THREADS", tile.threads())
      .set("SLICES", tile.slices)
      .set("SLICED", tile.slices > 1)
      .set("SLICE_DEPTH", tile.k / tile.slices)
      .set("STEPS_BUT_ONE", tile.k / tile.slices - 1)
      .set("UNROLLS_TAIL", tail.is_cheap() && backend.policy.unrolls_tails);
  plan.run(tail.launch(), batch_rank, 8);
}

}  // namespace wgx::gpu
