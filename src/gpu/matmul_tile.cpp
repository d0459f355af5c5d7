#include "gpu/matmul_tile.hpp"

#include <algorithm>
#include <utility>

#include "gpu/launch.hpp"
#include "gpu/windows.hpp"

namespace wgx::gpu {
namespace {

std::int64_t workgroups(const Matrices& matrices, const MatmulTile& tile) {
  return matrices.batches() * ceil_div(matrices.m(), tile.m) * ceil_div(matrices.n(), tile.n);
}

// Tells the kernel how to read one matrix. Its "rows" are m for A, and n for B.
void describe_side(Launch& launch, int side, Operand operand, const MatmulTile& tile, const DeviceLimits& limits) {
  launch.set("BINDING", launch.add_binding(bind(operand, limits)), side);
  const Layout& layout = operand.layout;
  const std::size_t batch_rank = layout.rank() - 2;
  const std::size_t dense_axis_if_along_k = batch_rank + 1 - side;
  const std::int64_t row_stride = layout.strides[batch_rank + side];
  const std::int64_t k_stride = layout.strides[dense_axis_if_along_k];
  const bool along_k = std::abs(k_stride) <= std::abs(row_stride);

  const std::size_t dense_axis = along_k ? dense_axis_if_along_k : batch_rank + side;
  int vector = along_k ? tile.load_width : 4;
  bool aligned =
      vector > 1 && itemsize(operand.dtype) == 4 && layout.strides[dense_axis] == 1 && layout.offset % vector == 0;
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    aligned = aligned && (axis == dense_axis || (layout.strides[axis] >= 0 && layout.strides[axis] % vector == 0));
  }
  if (!aligned) vector = 1;
  const int size = side == 0 ? tile.m : tile.n;
  const int width = along_k ? vector : 1;
  launch.set("SIZE", size, side)
      .set("QUADS", side == 0 ? tile.quads_m : tile.quads_n, side)
      .set("ALONG_K", along_k, side)
      .set("VECTOR", aligned ? vector : 0, side)
      .set("WIDTH", width, side)
      .set("ITEMS", ceil_div(size / 4 * tile.k / width, tile.threads()), side)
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

}  // namespace

TilePlan plan_tiles(const Backend& backend, const Matrices& matrices) {
  const MatmulPolicy& policy = backend.policy.matmul;
  constexpr std::int64_t shortest_chunk = 256;
  const std::int64_t most_splits = std::max<std::int64_t>(1, matrices.k() / shortest_chunk);

  // A rough time: the area that is computed, with idle workgroups counted in, by what an output costs in that tile.
  const MatmulTile* best = &policy.tiles.back();
  double least = std::numeric_limits<double>::infinity();
  for (const MatmulTile& tile : policy.tiles) {
    const int bytes = tile.buffers * tile.k * (tile.m + tile.n + 8) * 4;
    if (std::cmp_greater(bytes, backend.limits().max_workgroup_bytes)) continue;
    const auto groups = static_cast<double>(workgroups(matrices, tile));
    const double busy = std::max(groups, std::sqrt(groups * policy.workgroups));
    const double rounds = std::max(busy, static_cast<double>(policy.workgroups) / static_cast<double>(most_splits));
    const double time = rounds * (tile.m * tile.n + 32.0 * (tile.m + tile.n));
    if (time < least) {
      least = time;
      best = &tile;
    }
  }
  const std::int64_t groups = workgroups(matrices, *best);
  std::int64_t splits = groups < policy.workgroups ? std::min(most_splits, 2 * policy.workgroups / groups) : 1;
  const auto room = static_cast<std::int64_t>(std::min(backend.limits().max_binding_bytes, backend.max_buffer_bytes()));
  splits = std::max<std::int64_t>(1, std::min(splits, room / (4 * matrices.batches() * matrices.m() * matrices.n())));
  const std::int64_t chunk = round_up(ceil_div(matrices.k(), splits), best->k);
  return {*best, ceil_div(matrices.k(), chunk), chunk};
}

void multiply_tiles(Backend& backend, const Matrices& matrices, const TilePlan& plan, const Expression& tail,
                    const Operand& out) {
  const MatmulTile& tile = plan.tile;
  backend::Box box = elementwise_box(tail, out);
  Launch launch(backend, "gpu/matmul.wgsl", "matmul", box, tail, {.aligned = matrices.n() % 4 == 0});
  describe_side(launch, 0, matrices.a, tile, backend.limits());
  describe_side(launch, 1, matrices.b, tile, backend.limits());
  const std::int64_t outputs = matrices.batches() * matrices.m() * matrices.n();
  launch.set("THREADS", tile.threads())
      .set("DEPTH", tile.k)
      .set("BUFFERS", tile.buffers)
      .set("DOUBLE_BUFFERED", tile.buffers == 2)
      .set("FLOAT", is_floating(matrices.a.dtype))
      .set("HALF", matrices.a.dtype == float16)
      .set("SIGNED", matrices.a.dtype == int32)
      .set("RAGGED", matrices.k() % tile.k != 0)
      .set("BATCH_RANK", static_cast<std::int64_t>(matrices.batch_rank()))
      .set("CHEAP_TAIL", tail.program.cost() <= cheap_program && box.rank() <= 2)
      .pass("m", matrices.m())
      .pass("n", matrices.n())
      .pass("k", matrices.k())
      .pass("chunk", plan.chunk)
      .pass("tiles_m", ceil_div(matrices.m(), tile.m))
      .pass("tiles_n", ceil_div(matrices.n(), tile.n))
      .pass("batches", matrices.batches())
      .pass("planes", matrices.batches() * plan.splits)
      .run(workgroups(matrices, tile) * plan.splits, outputs * (4 + matrices.k() / 8));
}

}  // namespace wgx::gpu
