#include "gpu/kernels/product/conv_kernels.hpp"

#include <algorithm>
#include <utility>

#include "gpu/kernels/product/tiles.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::Convolution;

// Binds the input as a side, and gives its layout within the binding.
Layout describe_input(Launch& launch, int side, const Convolution& conv, const DeviceLimits& limits) {
  Operand input = conv.input;
  launch.set("BINDING", launch.add_input(bind(input, limits)), side);
  const Layout& layout = input.layout;
  launch.pass("start", layout.offset)
      .pass("image_step", layout.strides[0])
      .pass("group_step", layout.strides[1])
      .pass("channel_step", layout.strides[2])
      .pass("groups", conv.groups())
      .pass("out_height", conv.windows[0].outputs);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const ir::Window& window = conv.windows[axis];
    launch.pass("extent", layout.shape[3 + axis], axis)
        .pass("step", layout.strides[3 + axis], axis)
        .pass("stride_of", window.stride, axis)
        .pass("dilation", window.dilation, axis)
        .pass("before", window.before, axis);
  }
  return layout;
}

// For the kernels that read both sides element by element.
void describe_both(Launch& launch, const Convolution& conv, const DeviceLimits& limits) {
  describe_input(launch, 0, conv, limits);
  Operand weight = conv.weight;
  launch.set("BINDING", conv.takes_max() ? 0 : launch.add_input(bind(weight, limits)), 1)
      .set("VECTOR", 0, 0)
      .set("VECTOR", 0, 1)
      .set("QUAD_LOADS", 0, 0)
      .set("QUAD_LOADS", 0, 1)
      .set("HALF", itemsize(conv.input.dtype) == 2)
      .set("BRAIN_FLOAT", conv.input.dtype == bfloat16)
      .pass("weight_start", weight.layout.offset)
      .pass("filters", conv.filters())
      .pass("channels", conv.channels())
      .pass("taps", conv.taps(0), 0)
      .pass("taps", conv.taps(1), 1);
  for (std::size_t axis = 0; axis < weight.layout.rank(); ++axis)
    launch.pass("weight_step", weight.layout.strides[axis], axis);
}

void convolve_in_tiles(Backend& backend, const Convolution& conv, const Expression& tail, const Operand& out) {
  const ir::Window& across = conv.windows[1];
  const std::int64_t taps = conv.taps(1);
  const bool shares_taps = across.dilation == 1 && taps >= 3 && taps <= 8 && across.stride <= (taps == 3 ? 2 : 1);
  const int width = shares_taps ? static_cast<int>(taps) : 1;
  std::vector<Tile> tiles = backend.policy.conv.tiles;
  for (Tile& tile : tiles) {
    tile.k = tile.k / 3 * (shares_taps ? width : 2);
    if (width > 3 && std::cmp_greater(tile.most_bytes(), backend.limits().max_workgroup_bytes)) tile.k /= 2;
  }
  const std::int64_t padded_width = round_up(across.outputs, 4);
  const TilePlan plan = choose_tile(
      backend,
      {{}, conv.groups(), conv.filters(), conv.images() * conv.windows[0].outputs * padded_width, conv.depth()}, tiles,
      1);

  TailLaunch tail_launch(backend, "gpu/kernels/product/tiles.wgsl", "conv", tail, out, across.outputs);
  Launch& launch = tail_launch.launch();
  describe_matrix(launch, 0, conv.weight_matrices().value(), plan.tile, backend.limits());  // NOLINT(*-optional-access)
  const Layout input = describe_input(launch, 1, conv, backend.limits());
  bool vectors = across.stride == 1 && input.strides[4] == 1 && input.offset % 4 == 0 &&
                 (shares_taps ? width == 3 && across.before == 1 : conv.taps(1) == 1 && across.before == 0);
  for (std::size_t axis = 0; axis < 4; ++axis)
    vectors = vectors && (input.shape[axis] == 1 || input.strides[axis] % 4 == 0);
  const std::int64_t reach = shares_taps ? across.stride : 1;
  describe_items(launch, 1, plan.tile, false, width);
  launch.set("PATCHES", 1, 1)
      .set("VECTOR", vectors ? 4 : 0, 1)
      .set("QUAD_LOADS", vectors, 1)
      .set("SHARES_TAPS", shares_taps)
      .set("REACH", reach)
      // With the compiler's own counter, this kernel takes half as long again.
      .set("COUNTS_TURNS", backend.runtime().context().capabilities().bounds_loops)
      .set("SPAN", 3 * reach + width)
      .set("KERNEL_HEIGHT", conv.taps(0))
      .set("KERNEL_WIDTH", conv.taps(1))
      .pass("spacing", shares_taps ? 1 : across.stride)
      .pass("padded_width", padded_width);
  run_tiles(backend, tail_launch, plan, conv.input.dtype, 1);
}

void convolve_directly(Backend& backend, const Convolution& conv, const Expression& tail, const Operand& out) {
  const ConvPolicy& policy = backend.policy.conv;
  const auto& [down, across] = conv.windows;
  // Where rows are not aligned for vectors and memory sets the pace, neighbouring threads write neighbouring columns.
  const bool is_spread = across.outputs % 4 != 0 && across.outputs > 24 && conv.depth() <= 9;
  const std::uint32_t widest = policy.unaligned_gap;
  const bool wastes = 8 * round_up(across.outputs, 4 * widest) > 9 * round_up(across.outputs, 2 * widest);
  const std::uint32_t gap = !is_spread ? 1 : wastes ? widest / 2 : widest;
  const std::int64_t quads_across = ceil_div(across.outputs, 4 * gap) * gap;
  TailLaunch tail_launch(backend, "gpu/kernels/product/conv_direct.wgsl", conv.takes_max() ? "max pool" : "conv direct",
                         tail, out, across.outputs, gap);
  Launch& launch = tail_launch.launch();
  const std::int64_t filter_blocks = ceil_div(conv.filters(), 4);
  const std::int64_t filters = ceil_div(conv.filters(), filter_blocks);
  // Taps are unrolled along an axis while the samples and weights fit in registers.
  const bool shares_taps =
      gap == 1 && conv.taps(1) <= 16 && 3 * across.stride + (conv.taps(1) - 1) * across.dilation < 24;
  const bool unrolls_across = shares_taps || conv.taps(1) <= 5;
  const bool unrolls_down = unrolls_across && down.dilation == 1 && down.stride <= 2 &&
                            conv.taps(0) * conv.taps(1) * filters <= policy.most_weights;
  const std::int64_t rows = std::clamp<std::int64_t>(
      policy.direct_rows / (filters > 1 || down.stride > 1 || !tail_launch.is_cheap() ? 2 : 1), 1, down.outputs);
  const std::array<std::int64_t, 2> taps{unrolls_down ? conv.taps(0) : 1, unrolls_across ? conv.taps(1) : 1};
  const std::array<std::int64_t, 2> reach{unrolls_down ? down.stride : 1, shares_taps ? across.stride : 1};
  const std::int64_t dilation = shares_taps ? across.dilation : 4;
  const std::int64_t strips = ceil_div(down.outputs, rows);
  const std::int64_t threads = conv.images() * conv.groups() * filter_blocks * strips * quads_across;

  describe_both(launch, conv, backend.limits());
  launch.set_total(conv.takes_max() ? ir::Reduction::max : ir::Reduction::sum, Lane::f32)
      .set("SIDES", conv.takes_max() ? 1 : 2)
      .set("THREADS", policy.direct_threads)
      .set("FILTERS", filters)
      .set("ROWS", rows)
      .set("TAPS", taps[0], 0)
      .set("TAPS", taps[1], 1)
      .set("REACH", reach[0], 0)
      .set("REACH", reach[1], 1)
      .set("SPAN", (rows - 1) * reach[0] + taps[0], 0)
      .set("SPAN", 3 * reach[1] + (taps[1] - 1) * dilation + 1, 1)
      .set("DILATION", dilation)
      .set("SHARES_TAPS", shares_taps)
      .set("GAP", gap)
      .set("DENSE_ROWS", conv.input.layout.strides[4] == 1)
      .set("LOOPS", conv.depth() > taps[0] * taps[1])
      .pass("spacing", unrolls_down ? 1 : down.stride)
      .pass("threads", threads)
      .pass("quads_across", quads_across)
      .pass("strips", strips)
      .pass("filter_blocks", filter_blocks)
      .run(ceil_div(threads, policy.direct_threads), out.layout.count() * (8 + conv.depth() / 4));
}

void convolve_long_rows(Backend& backend, const Convolution& conv, const Expression& tail, const Operand& out) {
  const std::int64_t threads = backend.policy.conv.long_threads;
  const std::int64_t width = conv.windows[1].outputs;
  const std::int64_t rows = out.layout.count() / width;
  const std::int64_t stretches = ceil_div(width, 12 * threads);
  TailLaunch tail_launch(backend, "gpu/kernels/product/conv_long.wgsl", "conv long", tail, out, width);
  describe_both(tail_launch.launch(), conv, backend.limits());
  tail_launch.launch()
      .set_value(Lane::f32)
      .set("THREADS", threads)
      .pass("out_rows", rows)
      .pass("stretches", stretches)
      .run(rows * stretches, out.layout.count() * (8 + conv.depth() / 8));
}

}  // namespace

ConvKernel choose_kernel(const Convolution& conv) {
  if (conv.takes_max()) return ConvKernel::direct;
  if (conv.filters() >= 12) return ConvKernel::tiles;
  const ir::Window& across = conv.windows[1];
  if (conv.taps(1) > 16 && across.stride == 1 && across.dilation == 1 && across.outputs >= 256)
    return ConvKernel::long_rows;
  // A thread alone adds up each output, which is only fast if that is little work or there are many.
  return conv.depth() <= 512 || element_count(conv.result_shape()) >= (1 << 18) ? ConvKernel::direct
                                                                                : ConvKernel::tiles;
}

void convolve_fitting(Backend& backend, ConvKernel kernel, const Convolution& conv, const Expression& tail,
                      const Operand& out) {
  switch (kernel) {
    case ConvKernel::tiles: return convolve_in_tiles(backend, conv, tail, out);
    case ConvKernel::direct: return convolve_directly(backend, conv, tail, out);
    case ConvKernel::long_rows: return convolve_long_rows(backend, conv, tail, out);
  }
}

}  // namespace wgx::gpu
