#include "gpu/kernels/scatter/tally.hpp"

#include <algorithm>
#include <bit>

#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::Storage;
using webgpu::Binding;

// The number of the target's element that each value is added to.
Expression cells_of(const Shape& values, const Storage& indices, std::int64_t rows) {
  const std::int64_t width = values[2];
  Expression cells{.shape = values};
  ir::Value cell = cells.read({&indices, uint32, {values, {0, 1, 0}}});
  if (values[0] * width > 1) {
    const ir::Value row = cells.program.apply(ir::Op::multiply, uint32, {cell, cells.constant(width, uint32)});
    const Operand first{nullptr, uint32, {values, {rows * width, 0, 1}}, Operand::Source::position};
    cell = cells.program.apply(ir::Op::add, uint32, {row, cells.read(first)});
  }
  cells.program.output(cell);
  return cells;
}

std::int64_t room_in_words(const Backend& backend) {
  return std::min<std::int64_t>(backend.limits().max_workgroup_bytes / 4, 12288);
}

// Without `scales`, floats give just those.
void add_up(Backend& backend, const Expression& both, Lane lane, const Storage& out, std::int64_t cells,
            const Storage* scales) {
  const ScatterPolicy& policy = backend.policy.scatter;
  const auto words = static_cast<std::int64_t>(out.bytes()) / (4 * cells);
  const std::int64_t windows = ceil_div(cells, room_in_words(backend) / words);
  const std::int64_t window = ceil_div(cells, windows);
  const int copy_bits = std::bit_width(std::clamp<std::uint64_t>(1024 / window, 1, 32)) - 1;
  const std::int64_t threads = std::min<std::int64_t>(policy.threads, backend.limits().max_workgroup_threads);
  backend.runtime().fill_with_zeros(out);
  const backend::Box whole = unordered_box(both);
  for_each_block(whole.shape(), block_shape(whole.operands, whole.shape(), backend.limits()), [&](const Block& block) {
    backend::Box box = block.of(whole);
    // Mesa 22 silently ends a thread after 65535 turns of its loops.
    const std::int64_t wanted = std::max(ceil_div(box.inner_count() * windows, policy.workgroups), 4 * window);
    const std::int64_t most = threads * std::max<std::int64_t>(4, 32768 / (both.program.cost() + 32));
    const std::int64_t chunk = round_up(std::min(wanted, most), 4 * threads);
    Launch launch(backend, "gpu/kernels/scatter/tally.wgsl", "tally", box, both, {.stores = 0, .together = true});
    launch.set_output(Binding::whole(out))
        .set_value(lane)
        .set("THREADS", threads)
        .set("WORDS", words)
        .set("ROOM", room_in_words(backend))
        .set("FINDS_SCALES", is_float(lane) && scales == nullptr)
        .set("SCALES", scales != nullptr ? launch.add_input(Binding::whole(*scales)) : 0)
        .pass("count", box.inner_count())
        .pass("chunk", chunk)
        .pass("cells", cells)
        .pass("windows", windows)
        .pass("window", window)
        .pass("copy_bits", copy_bits)
        .run(ceil_div(box.inner_count(), chunk) * windows, box.inner_count() * windows * both.weight());
  });
}

}  // namespace

bool tally(Backend& backend, const Work& work) {
  const ScatterPolicy& policy = backend.policy.scatter;
  const Expression& values = work.expression;
  Operand out = work.outputs[0];
  const Lane lane = values.program.result_lane();
  const std::int64_t cells = out.layout.count();
  const std::int64_t words = words_in(lane) + (is_float(lane) ? 2 : 0);
  if (element_count(values.shape) < std::max<std::int64_t>(policy.fewest_values, cells) ||
      cells * words > std::min(policy.most_windows * room_in_words(backend), binding_words(backend.limits())))
    return false;

  const Expression both =
      Expression::joined(values, cells_of(values.shape, *work.arrays[0].storage, out.layout.shape[1]));
  const auto scales = is_float(lane) ? backend.allocate(4 * cells) : nullptr;
  const auto totals = backend.allocate(4 * words * cells);
  if (scales) add_up(backend, both, lane, *scales, cells, nullptr);
  add_up(backend, both, lane, *totals, cells, scales.get());

  constexpr std::int64_t threads = 64;
  Launch launch(backend, "gpu/kernels/scatter/tally_end.wgsl", "end tally");
  launch.set_output(bind(out, backend.limits())).add_input(Binding::whole(*totals));
  launch.set_value(lane)
      .set("THREADS", threads)
      .set("WORDS", words)
      .set("SCALES", scales ? launch.add_input(Binding::whole(*scales)) : 0)
      .pass("cells", cells)
      .pass("start", out.layout.offset)
      .run(ceil_div(cells, threads), 4 * words * cells);
  return true;
}

}  // namespace wgx::gpu
