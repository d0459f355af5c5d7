// Elementwise kernels.
#include <algorithm>

#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/map/tables.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::Box;

std::int64_t weight(const Box& box, const Expression& expression) {
  return element_count(box.shape()) * (4 + expression.weight());
}

void map_plain(Backend& backend, Box& box, const Expression& expression) {
  const MapPolicy& policy = backend.policy.map;
  const std::size_t outputs = box.operands.size() - expression.operands.size();
  const bool loads = expression.has_loads();
  // Where the output cannot take vectors, neighbouring threads take neighbouring elements instead. That is also faster
  // for elements of 8 bytes, since four of them are two stores that each fill half of a memory sector.
  const bool vectors = wgsl::Walk::can_store_vectors(box, outputs) && itemsize(box.operands.back().dtype) != 8;
  const std::int64_t quads = expression.program.cost() > cheap_program ? 1
                             : loads                                   ? backend.policy.gather.quads
                                                                       : policy.quads;
  Launch(backend, "gpu/kernels/map/map.wgsl", loads ? "gather" : "map", box, expression,
         {.aligned = vectors, .gap = vectors ? 1U : static_cast<std::uint32_t>(policy.threads), .stores = outputs})
      .set("THREADS", policy.threads)
      .set("QUADS", quads)
      .set("LOADS", loads)
      .set("THREAD_STEP", vectors ? 4 : 1)
      .pass("count", box.inner_count())
      .run(ceil_div(box.inner_count(), 4 * quads * policy.threads), weight(box, expression));
}

// `y` is an axis along which some operand is dense.
void map_tiled(Backend& backend, Box& box, const Expression& expression, std::size_t y) {
  Shape order;
  for (std::size_t axis = 0; axis + 1 < box.rank(); ++axis) {
    if (axis != y) order.push_back(static_cast<std::int64_t>(axis));
  }
  order.push_back(static_cast<std::int64_t>(y));
  order.push_back(static_cast<std::int64_t>(box.rank() - 1));
  for (Operand& operand : box.operands) operand.layout = operand.layout.select(order);
  y = box.outer_rank = box.rank() - 2;
  const std::int64_t height = box.shape()[y];
  const std::int64_t width = box.shape()[y + 1];

  const auto is_transposed = [&](const Operand& operand) {
    return operand.storage != nullptr && std::abs(operand.layout.strides[y]) == 1 &&
           std::abs(operand.layout.strides[y + 1]) > 1;
  };
  const MapPolicy& policy = backend.policy.map;
  const bool has_longs =
      std::ranges::any_of(expression.operands, [](const Operand& operand) { return itemsize(operand.dtype) == 8; });
  const auto tiles_that_fit = [&](std::int64_t side) {
    return backend.limits().max_workgroup_bytes / ((has_longs ? 8 : 4) * side * (side + 1));
  };
  const Layout& out = box.operands.back().layout;
  const std::int64_t wanted = out.strides[y] % 8 == 0 && height % 8 == 0 ? policy.tile : policy.unaligned_tile;
  const bool roomy = std::ranges::count_if(box.operands, is_transposed) <= tiles_that_fit(wanted);
  const std::int64_t tile = roomy && std::min(height, width) >= wanted ? wanted : 32;
  const std::int64_t steps = tile * tile / policy.threads;

  Launch launch(backend, "gpu/kernels/map/map_tiled.wgsl", "map tiled", box, expression, {.aligned = false});
  std::int64_t room = tiles_that_fit(tile);
  for (int i = 0; i < std::ssize(expression.operands); ++i)
    launch.set("STAGED", is_transposed(box.operands[i]) && room-- > 0, i);
  launch.set("THREADS", policy.threads)
      .set("TILE", tile)
      .set("STEPS", steps)
      .set("UNROLL",
           expression.program.cost() <= cheap_program && !backend.is_emulated(expression.program.result_lane()) ? steps
                                                                                                                : 1)
      .set("OPERANDS", std::ssize(expression.operands))
      .set("Y", static_cast<std::int64_t>(y))
      .set("X", static_cast<std::int64_t>(y + 1))
      .pass("planes", box.outer_count())
      .pass("height", height)
      .pass("width", width)
      .pass("tiles_y", ceil_div(height, tile))
      .pass("tiles_x", ceil_div(width, tile))
      .run(box.outer_count() * ceil_div(height, tile) * ceil_div(width, tile), weight(box, expression));
}

void map_fitting(Backend& backend, Box& box, const Expression& expression) {
  // Tiles write single elements, which narrow dtypes could only do with atomics.
  if (itemsize(box.operands.back().dtype) >= 4 && box.operands.size() == expression.operands.size() + 1 &&
      !expression.has_loads()) {
    for (std::size_t i = 0; i < expression.operands.size(); ++i) {
      if (const auto y = transposed_axis(box.operands[i])) return map_tiled(backend, box, expression, *y);
    }
  }
  map_plain(backend, box, expression);
}

}  // namespace

void Backend::map(const Expression& expression, std::span<const Operand> outputs) {
  if (map_with_large_table(*this, expression, outputs)) return;
  Box box = elementwise_box(expression, outputs);
  const auto is_transposed = [](const Operand& operand) { return transposed_axis(operand).has_value(); };
  if (outputs.size() > 1 && std::ranges::any_of(box.operands, is_transposed)) {
    // The kernel with tiles has one output, and gains more than a shared read would.
    for (std::size_t i = 0; i < outputs.size(); ++i) map(expression.output(i), outputs[i]);
    return;
  }
  if (std::ranges::all_of(box.operands, [&](const Operand& operand) { return fits(operand, limits()); })) {
    return map_fitting(*this, box, expression);
  }
  for_each_block(box.shape(), block_shape(box.operands, box.shape(), limits()), [&](const Block& block) {
    Box part = block.of(box);
    map_fitting(*this, part, expression);
  });
}

backend::Readback Backend::map_to_host(const Expression& expression, DType dtype) {
  return runtime().write_to_host(element_count(expression.shape) * itemsize(dtype), [&](const webgpu::Buffer& out) {
    map(expression, Operand::dense(out, dtype, expression.shape));
  });
}

}  // namespace wgx::gpu
