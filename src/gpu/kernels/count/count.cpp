// Histograms.
#include <algorithm>
#include <bit>

#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

// See ir::Count.
struct Bins {
  std::int64_t count;
  const Operand* edges;  // Null where a value is the number of its bin.
};

// How many words of workgroup memory hold the counts; 0 if that many bins do not fit there.
std::int64_t private_words(const Backend& backend, std::int64_t bins) {
  const std::int64_t most = std::min<std::int64_t>(backend.limits().max_workgroup_bytes / 4 - 4, 16384);
  // Little of it lets more workgroups run at once.
  const std::int64_t wanted = std::max<std::int64_t>(backend.policy.count.private_words, power_of_two_above(bins));
  return bins <= most ? std::min(wanted, most) : 0;
}

// Counts the elements of a box that fits, for `count` bins from `first`.
void count_window(Backend& backend, backend::Box box, const Expression& input, const Bins& bins, std::int64_t first,
                  std::int64_t count, const backend::Storage& out) {
  const CountPolicy& policy = backend.policy.count;
  const std::int64_t words = private_words(backend, count);
  const std::int64_t copies = std::clamp<std::int64_t>(words / count, 1, 32);
  const std::int64_t step = std::int64_t{4} * policy.threads * policy.unroll;
  // Enough for a workgroup to be worth its bins. Mesa 22 silently ends a thread after 65535 turns of its loops.
  const std::int64_t wanted = std::max(ceil_div(box.inner_count(), policy.workgroups), words > 0 ? 4 * count : 0);
  const std::int64_t most = policy.threads * std::max<std::int64_t>(4, 32768 / (input.program.cost() + 32));
  const std::int64_t chunk = round_up(std::min(wanted, most), step);

  Launch launch(backend, "gpu/kernels/count/count.wgsl", "count", box, input, {.stores = 0});
  const Words counts = bind_words(out, first, count, backend.limits());
  const Words edges = bins.edges != nullptr ? bind_words(*bins.edges->storage, bins.edges->layout.offset + first,
                                                         count + 1, backend.limits())
                                            : Words{};
  launch.set_output(counts.binding)
      .set_value(input.program.result_lane())
      .set("THREADS", policy.threads)
      .set("UNROLL", input.program.cost() <= cheap_program ? policy.unroll : 0)
      .set("PRIVATE_WORDS", words)
      .set("EDGES", bins.edges != nullptr ? launch.add_input(edges.binding) : 0)
      .pass("count", box.inner_count())
      .pass("chunk", chunk)
      .pass("bins", count)
      .pass("closed", first + count == bins.count)
      .pass("copy_bits", std::bit_width(static_cast<std::uint64_t>(copies)) - 1)
      .pass("fraction_bits", std::max(0, 23 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1)))))
      .pass("first_bin", first)
      .pass("first_edge", edges.first)
      .pass("first_out", counts.first)
      .run(ceil_div(box.inner_count(), chunk), box.inner_count() * (4 + input.weight()));
}

}  // namespace

void Backend::run(const ir::Count& count, const Work& work) {
  const Expression& input = work.expression;
  const backend::Storage& out = *work.outputs[0].storage;
  const Bins bins{count.bins, work.arrays.empty() ? nullptr : work.arrays.data()};
  runtime().fill_with_zeros(out);
  const backend::Box whole = unordered_box(input);
  const std::int64_t window = binding_words(limits()) - 1;
  for_each_block(whole.shape(), block_shape(whole.operands, whole.shape(), limits()), [&](const Block& block) {
    for (std::int64_t first = 0; first < bins.count; first += window) {
      count_window(*this, block.of(whole), input, bins, first, std::min(window, bins.count - first), out);
    }
  });
}

}  // namespace wgx::gpu
