// Scans along the last axis: the host's side of the device-wide scan.
#include <algorithm>
#include <utility>

#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/scan/scan.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::Scan;

// As in scan_device.wgsl.
constexpr std::uint64_t header_bytes = 128;
constexpr std::int64_t most_tiles = 32768;

// Gives a new stamp. To clear the states for each scan would end the compute pass, which costs over 10 microseconds.
std::int64_t next_stamp(Backend& backend) {
  Backend::ScanStates& states = backend.scan_states;
  if (!states.buffer) states.buffer = backend.runtime().new_state(header_bytes + 32 * (most_tiles + 1024));
  if (states.stamp == UINT16_MAX) {
    backend.runtime().clear({states.buffer.get(), header_bytes, states.buffer->bytes() - header_bytes});
    states.stamp = 0;
  }
  return std::int64_t{++states.stamp} << 16;
}

void scan_rows(Backend& backend, const Scan& scan, const Expression& input, const Operand& out, int most_quads) {
  const Lane lane = input.program.result_lane();
  const int words = total_words(scan.reduction, lane);
  const int threads = std::min(backend.policy.scan.threads, static_cast<int>(backend.limits().max_workgroup_threads));
  if (backend.is_emulated(lane)) most_quads = std::min(most_quads, 4);
  // Each quad has a copy of the program, which makes a dear one slow to compile.
  int quads = std::min(std::max(1, most_quads / words), input.program.cost() <= cheap_program       ? 32
                                                        : input.program.cost() <= 8 * cheap_program ? 8
                                                                                                    : 2);
  while (std::cmp_greater(4 * words * (threads * quads * 33 / 32 + threads * 9 / 8 + 32) + 4 * (threads + 16),
                          backend.limits().max_workgroup_bytes))
    quads /= 2;
  const std::int64_t tile = std::int64_t{4} * quads * threads;
  const std::int64_t group = threads / 2;

  const backend::Box whole = elementwise_box(input, out);
  const bool has_rows = scan.length < whole.inner_count();
  std::vector<Block> blocks = stretches(whole, tile * (std::min(group * threads, most_tiles) - 1), backend.limits());
  if (scan.reverse) std::ranges::reverse(blocks);
  std::int64_t done = 0;
  std::int64_t carry = 0;
  for (const Block& block : blocks) {
    backend::Box box = block.of(whole);
    const std::int64_t count = box.inner_count();
    const std::int64_t first = scan.reverse ? round_up(count, 4) - count : 0;
    const std::int64_t phase = ((done - first) % scan.length + scan.length) % scan.length;
    const std::int64_t tiles = ceil_div(first + count, tile);
    const std::int64_t entries = tiles + ceil_div(tiles, group);
    const bool rows_fill_tiles = has_rows && phase == 0 && tile % scan.length == 0;
    const std::int64_t stamp = next_stamp(backend);
    Launch launch(backend, "gpu/kernels/scan/scan_rows.wgsl", scan.name(), box, input, {});
    launch.set_total(scan.reduction, lane)
        .set("THREADS", threads)
        .set("QUADS", quads)
        .set("COUNTS_TILES", backend.policy.scan.counts_tiles)
        .set("STATES", launch.add_output({backend.scan_states.buffer.get(), 0, header_bytes + 8 * words * entries}))
        .set("HAS_ROWS", has_rows)
        .set("EXCLUSIVE", scan.exclusive)
        .set("REVERSE", scan.reverse)
        .set("CARRIES", blocks.size() > 1)
        .pass_long("neutral", scan.neutral(out.dtype))
        .pass("count", count)
        .pass("first", first)
        .pass("end", first + count)
        .pass("length", scan.length)
        .pass("phase", phase)
        .pass("carried_to", first + (scan.length - done % scan.length) % scan.length)
        .pass("carry", carry)
        .pass("tiles", tiles)
        .pass("entries", entries)
        .pass("stamp", stamp)
        .pass("chained", tiles > 1 && !rows_fill_tiles)
        .pass("patience", backend.policy.scan.patience)
        .pass("silent_tiles", backend.policy.scan.silent_tiles)
        .run(tiles, count * (4 + input.weight()));
    done += count;
    carry = 4 - carry;
  }
}

}  // namespace

void Backend::run(const ir::Scan& primitive, const Work& work) {
  const Scan scan(primitive, work.expression.shape);
  if (scan.width > 1 && scan.length > 1) return scan_columns(*this, scan, work.expression, work.outputs[0]);
  scan_rows(*this, scan, work.expression, work.outputs[0], policy.scan.quads);
}

void scan_counts(Backend& backend, const backend::Storage& counts, const backend::Storage& out, std::int64_t count,
                 bool exclusive) {
  scan_rows(backend, Scan({.reduction = ir::Reduction::sum, .dtype = uint32, .exclusive = exclusive}, {count}),
            Expression::of(Operand::dense(counts, uint32, {count})), Operand::dense(out, uint32, {count}),
            std::min(backend.policy.scan.quads, 4));
}

}  // namespace wgx::gpu
