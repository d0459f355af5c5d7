#include "gpu/kernels/units/units.hpp"

#include <algorithm>
#include <utility>

#include "gpu/kernels/product/tiles.hpp"
#include "gpu/kernels/units/octets.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::Storage;

// A thread loops once for every 16 or more values of k, and Mesa silently ends it after 65535 turns.
constexpr std::int64_t longest_k = std::int64_t{1} << 19;

// Where the octets of a side lie, as (batch..., rows, k). Its rows are m for A, and n for B.
struct Side {
  std::shared_ptr<Storage> copy;
  webgpu::Binding binding{};
  Layout octets;
  bool along_k = true;
};

using Plan = ProductPlan<UnitTile>;

// In cycles, roughly.
double estimated_time(const Plan& plan, const TileCosts& costs) {
  const UnitTile& tile = plan.tile;
  const auto rounds = static_cast<double>(ceil_div(plan.workgroups(), costs.cores));
  // A subgroup with few sums waits for its loads, and so do a few that have a core to themselves.
  const double waits = tile.own_m * tile.own_n <= 1024 ? 1.6 : rounds == 1 && tile.subgroups() <= 4 ? 1.3 : 1;
  const double step = waits * tile.k * (0.0012 * tile.m * tile.n + 0.065 * (tile.m + tile.n));
  // The more sums a subgroup has, the fewer others there are to work during its tail.
  const double tail = costs.per_output * tile.m * tile.n * (tile.own_m * tile.own_n > 2048 ? 3 : 1);
  return static_cast<double>(ceil_div(plan.chunk, tile.k)) * std::hypot(rounds * step, costs.latency) + rounds * tail;
}

// Unset if no tile suits the device.
std::optional<Plan> with_best_tile(const Backend& backend, Plan sizes, std::int64_t most_splits) {
  const webgpu::MatrixUnits& units = backend.matrix_units();
  std::vector<UnitTile> usable;
  for (UnitTile tile : backend.policy.units.tiles) {
    if (tile.m * tile.n > backend.policy.units.largest_tile) continue;
    for (int* size : {&tile.m, &tile.n, &tile.k, &tile.own_m, &tile.own_n}) *size = *size * units.side / 16;
    const auto side_bytes = [&](int size, int own) {
      return 2 * size * tile.k + 16 * std::max(size, size / own * tile.k);
    };
    const int bytes = side_bytes(tile.m, tile.own_m) + side_bytes(tile.n, tile.own_n) +
                      4 * tile.subgroups() * units.side * (2 * units.side + 4);
    if (std::cmp_greater(bytes, backend.limits().max_workgroup_bytes) ||
        std::cmp_greater(tile.subgroups() * units.most_threads, backend.limits().max_workgroup_threads))
      continue;
    usable.push_back(tile);
  }
  sizes.splits = ceil_div(sizes.k, longest_k);
  if (usable.empty() || sizes.splits > most_splits) return {};
  return fastest_plan(sizes, usable, most_splits, backend.policy.tile_costs, estimated_time);
}

// With its copy, which is at most that large.
bool fits_as_octets(const Operand& operand, std::size_t axis, const DeviceLimits& limits) {
  return fits(operand, limits) && 4 * octet_layout(operand.layout, axis).count() <= binding_words(limits);
}

bool all_fit(const Expression& tail, const Operand& out, const DeviceLimits& limits) {
  return out.layout.count() <= binding_words(limits) && fits(out, limits) &&
         std::ranges::all_of(tail.operands, [&](const Operand& operand) { return fits(operand, limits); });
}

// Of (batch..., rows, k). The result has the axis of its octets last, and a repeated matrix once.
std::pair<Operand, bool> in_memory_order(Operand operand) {
  Layout& layout = operand.layout;
  const std::size_t k = layout.rank() - 1;
  const bool along_k = layout.shape[k - 1] == 1 || std::abs(layout.strides[k]) <= std::abs(layout.strides[k - 1]);
  if (!along_k) {
    std::swap(layout.shape[k], layout.shape[k - 1]);
    std::swap(layout.strides[k], layout.strides[k - 1]);
  }
  for (std::size_t axis = 0; axis + 1 < k; ++axis)
    layout.shape[axis] = layout.strides[axis] == 0 ? 1 : layout.shape[axis];
  return {operand, along_k};
}

Side copied(Backend& backend, const Operand& operand, std::size_t axis) {
  Side side{copy_octets(backend, operand, axis)};
  side.binding = webgpu::Binding::whole(*side.copy);
  side.octets = octet_layout(operand.layout, axis);
  return side;
}

// What lies past the end of k would be added in, so a short octet there needs a copy.
Side side_of(Backend& backend, Operand operand, bool along_k) {
  const std::size_t last = operand.layout.rank() - 1;
  Side side;
  if (has_octets(operand, last) && (!along_k || operand.layout.shape[last] % 8 == 0)) {
    side.binding = bind(operand, backend.limits());
    side.octets = operand.layout;
    side.octets.offset /= 8;
    for (std::size_t axis = 0; axis < last; ++axis) side.octets.strides[axis] /= 8;
  } else {
    side = copied(backend, operand, last);
  }
  side.along_k = along_k;
  return side;
}

void describe(Launch& launch, int number, const Side& side, const Shape& batch) {
  launch.set("BINDING", launch.add_input(side.binding), number)
      .set("ALONG_K", side.along_k, number)
      .set("PATCHES", 0, number)
      .pass("start", side.octets.offset, number)
      .pass("line_step", side.octets.strides[batch.size()], number);
  // The kernel takes the batch number apart from its last axis.
  for (std::size_t d = 0; d < batch.size(); ++d) {
    const std::size_t axis = batch.size() - 1 - d;
    launch.pass("batch_step", side.octets.shape[axis] == 1 ? 0 : side.octets.strides[axis], number, d);
    if (number == 0) launch.pass("batch_size", batch[axis], d);
  }
}

// One that only mixes channels is a product for each image and group, which needs no copy.
std::optional<backend::Matrices> as_matrices(const backend::Convolution& conv) {
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const ir::Window& window = conv.windows[axis];
    if (conv.taps(axis) != 1 || window.stride != 1 || window.before != 0 ||
        window.outputs != conv.input.layout.shape[3 + axis])
      return {};
  }
  const std::optional<Layout> planes = conv.input.layout.reshape(
      {conv.images(), conv.groups(), conv.channels(), conv.windows[0].outputs * conv.windows[1].outputs});
  if (!planes) return {};
  const Layout weights =
      conv.weight.layout.select({0, 1, 2}).broadcast({conv.images(), conv.groups(), conv.filters(), conv.channels()});
  return backend::Matrices{{conv.weight.storage, float16, weights}, {conv.input.storage, float16, *planes}};
}

void run(const Backend& backend, TailLaunch& tail, const Plan& plan, std::size_t batch_rank) {
  const webgpu::MatrixUnits& units = backend.matrix_units();
  const UnitTile& tile = plan.tile;
  const int threads = tile.subgroups() * units.most_threads;
  const int quads = ceil_div(units.side * units.side / 2, units.most_threads);
  Launch& launch = tail.launch();
  for (int side = 0; side < 2; ++side) {
    const int size = side == 0 ? tile.m : tile.n;
    const int own = side == 0 ? tile.own_m : tile.own_n;
    launch.set("SIZE", size, side)
        .set("OWN", own, side)
        .set("MATRICES", own / units.side, side)
        .set("ITEMS", ceil_div(size * tile.k / 8, threads), side);
  }
  launch.set_value(Lane::f32)
      .set("SIDE", units.side)
      .set("THREADS", threads)
      .set("HAS_SPARE_SUBGROUPS", units.fewest_threads < units.most_threads)
      .set("STEPS", tile.k / units.side)
      .set("QUADS_AT_ONCE", !backend.policy.unrolls_tails ? 1 : std::min(quads, tail.is_cheap() ? 4 : 2));
  plan.run(launch, batch_rank, 32);
}

}  // namespace

bool multiply_on_units(Backend& backend, const backend::Matrices& matrices, const Expression& tail,
                       const Operand& out) {
  if (matrices.a.dtype != float16 || backend.matrix_units().side == 0) return false;
  const DeviceLimits& limits = backend.limits();
  const std::size_t rank = matrices.batch_rank();
  Operand turned = matrices.b;
  std::swap(turned.layout.shape[rank], turned.layout.shape[rank + 1]);
  std::swap(turned.layout.strides[rank], turned.layout.strides[rank + 1]);
  const auto [a, a_along_k] = in_memory_order(matrices.a);
  const auto [b, b_along_k] = in_memory_order(turned);
  if (!fits_as_octets(a, rank + 1, limits) || !fits_as_octets(b, rank + 1, limits) || !all_fit(tail, out, limits))
    return false;
  const std::optional<Plan> plan =
      with_best_tile(backend, {{}, matrices.batches(), matrices.m(), matrices.n(), matrices.k()},
                     std::clamp<std::int64_t>(matrices.k() / 256, 1, binding_words(limits) / out.layout.count()));
  if (!plan) return false;

  const std::array sides{side_of(backend, a, a_along_k), side_of(backend, b, b_along_k)};
  const Shape batch = ir::batch_of(matrices.a.layout.shape);
  finish_in_parts(
      backend, float32, plan->splits, plan->n, tail, out, [&](const Expression& own_tail, const Operand& to) {
        TailLaunch launch(backend, "gpu/kernels/units/units.wgsl", "matmul on units", own_tail, to, plan->n);
        for (int side = 0; side < 2; ++side) describe(launch.launch(), side, sides.at(side), batch);
        run(backend, launch, *plan, rank);
      });
  return true;
}

// Its k runs over (octet of channels, kernel row, kernel column), and its n over each image's pixels, filled up to
// quads.
bool convolve_on_units(Backend& backend, const backend::Convolution& conv, const Expression& tail, const Operand& out) {
  constexpr std::size_t channels = 2;
  const DeviceLimits& limits = backend.limits();
  if (conv.input.dtype != float16 || backend.matrix_units().side == 0 ||
      !fits_as_octets(conv.input, channels, limits) || !fits_as_octets(conv.weight, channels, limits) ||
      !all_fit(tail, out, limits))
    return false;
  const std::int64_t pixels = conv.windows[0].outputs * conv.windows[1].outputs;
  if (const auto matrices = as_matrices(conv); matrices && pixels >= 512)
    return multiply_on_units(backend, *matrices, tail, out);
  const std::int64_t depth = round_up(conv.channels(), 8) * conv.taps(0) * conv.taps(1);
  const std::optional<Plan> plan =
      with_best_tile(backend, {{}, conv.groups(), conv.filters(), conv.images() * round_up(pixels, 4), depth}, 1);
  if (!plan) return false;

  const Side weights = copied(backend, conv.weight, channels);
  const Side input = copied(backend, conv.input, channels);
  finish_in_parts(backend, float32, 1, pixels, tail, out, [&](const Expression& own_tail, const Operand& to) {
    TailLaunch tail_launch(backend, "gpu/kernels/units/units.wgsl", "conv on units", own_tail, to, pixels);
    Launch& launch = tail_launch.launch();
    describe(launch, 0, weights, {conv.groups()});
    launch.set("BINDING", launch.add_input(input.binding), 1)
        .set("ALONG_K", 1, 1)
        .set("PATCHES", 1, 1)
        .set("KERNEL_HEIGHT", conv.taps(0))
        .set("KERNEL_WIDTH", conv.taps(1))
        .pass("padded_pixels", round_up(pixels, 4))
        .pass("out_width", conv.windows[1].outputs)
        .pass("group_step", input.octets.strides[1]);
    for (std::size_t axis = 0; axis < 2; ++axis) {
      launch.pass("extent", input.octets.shape[3 + axis], axis)
          .pass("stride_of", conv.windows[axis].stride, axis)
          .pass("dilation", conv.windows[axis].dilation, axis)
          .pass("before", conv.windows[axis].before, axis);
    }
    run(backend, tail_launch, *plan, 1);
  });
  return true;
}

}  // namespace wgx::gpu
