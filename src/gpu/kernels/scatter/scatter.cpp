// Adding rows by index. Unless the target is small, they are sorted by it first: floats have no atomic add, and its
// imitations crawl where many indices are equal.
#include <algorithm>

#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/scatter/tally.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::Storage;

// The rows that one thread adds up: a cache line of indices.
constexpr std::int64_t chunk = 32;

struct SortedIndices {
  std::shared_ptr<Storage> keys;
  std::shared_ptr<Storage> order;
  std::int64_t count = 0;
};

// Adds those of the values whose index lies in `out`, which starts at index `first_key`. Everything fits a binding.
void add_rows(Backend& backend, const SortedIndices& sorted, Expression values, Operand out, std::int64_t first_key) {
  constexpr std::int64_t threads = 256;
  const std::int64_t matrices = values.shape[0];
  const std::int64_t width = values.shape[2];
  // Neighbouring threads write neighbouring columns.
  const std::int64_t gap = width >= 128 ? 32 : width >= 32 ? 8 : 1;
  const std::int64_t quads_across = ceil_div(width, 4 * gap) * gap;
  const webgpu::Binding output = bind(out, backend.limits());
  std::shared_ptr<Storage> earlier;
  for (std::int64_t span = 1;; span *= chunk) {
    const std::int64_t chunks = ceil_div(values.shape[1], chunk);
    const auto parts = backend.allocate(chunks > 1 ? itemsize(out.dtype) * matrices * chunks * width : 16);
    backend::Box box{values.operands};
    box.operands.push_back({nullptr, uint32, Layout::dense(values.shape), Operand::Source::position});
    box.arrange({0, 1}, {2});
    Launch launch(backend, "gpu/kernels/scatter/scatter.wgsl", "scatter add", box, values,
                  {.aligned = false, .gap = static_cast<std::uint32_t>(gap), .stores = 0});
    launch.set_output(output)
        .set_value(values.program.result_lane())
        .set("THREADS", threads)
        .set("CHUNK", chunk)
        .set("GAP", gap)
        .set("UNROLL", values.program.cost() <= cheap_program && !backend.is_emulated(lane_of(out.dtype)) ? 4 : 1)
        .set("PARTS", launch.add_output(webgpu::Binding::whole(*parts)))
        .set("KEYS", launch.add_input(webgpu::Binding::whole(*sorted.keys)))
        .set("ORDER", span == 1 ? launch.add_input(webgpu::Binding::whole(*sorted.order)) : 0)
        .pass("matrices", matrices)
        .pass("rows", values.shape[1])
        .pass("width", width)
        .pass("quads_across", quads_across)
        .pass("chunks", chunks)
        .pass("span", span)
        .pass("key_count", sorted.count)
        .pass("first_key", first_key)
        .pass("key_window", out.layout.shape[1])
        .pass("out_start", out.layout.offset)
        .pass("out_matrix_step", out.layout.strides[0])
        .pass("out_row_step", out.layout.strides[1])
        .run(ceil_div(matrices * chunks * quads_across, threads), element_count(values.shape) * (8 + values.weight()));
    if (chunks == 1) return;
    values = Expression::of(Operand::dense(*parts, out.dtype, {matrices, chunks, width}));
    earlier = parts;
  }
}

}  // namespace

void Backend::run(const ir::Scatter& /*scatter*/, const Work& work) {
  if (tally(*this, work)) return;
  const Expression& values = work.expression;
  const backend::Storage& indices = *work.arrays[0].storage;
  const Operand& out = work.outputs[0];

  Shape most = block_shape(values.operands, values.shape, limits());
  const Shape window = block_shape({&out, 1}, {most[0], out.layout.shape[1], most[2]}, limits());
  most = {window[0], most[1], window[2]};
  // So that a block's indices and parts fit too.
  for (const std::size_t axis : {1, 0, 2}) {
    while (element_count(most) > binding_words(limits(), out.dtype) && most[axis] > 1)
      most[axis] = power_of_two_above(most[axis]) / 2;
  }

  for (std::int64_t first = 0; first < values.shape[1]; first += most[1]) {
    const std::int64_t count = std::min(most[1], values.shape[1] - first);
    const SortedIndices sorted{allocate(4 * count), allocate(4 * count), count};
    const std::array both{Operand::dense(*sorted.keys, uint32, {count}), Operand::dense(*sorted.order, int32, {count})};
    run(ir::Sort{.length = count, .with_indices = true}.below(out.layout.shape[1]),
        {Expression::of({&indices, uint32, {{count}, {1}, first}}), {}, both});
    for_each_block(out.layout.shape, {most[0], window[1], most[2]}, [&](const Block& target) {
      Block source = target;
      source.start[1] = first;
      source.shape[1] = count;
      add_rows(*this, sorted, source.of(values), target.of(out), target.start[1]);
    });
  }
}

}  // namespace wgx::gpu
