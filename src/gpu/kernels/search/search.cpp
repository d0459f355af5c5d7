// Binary search. A row that is larger than a binding is searched a window at a time, and the counts add up.
#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {

void Backend::run(const ir::Search& search, const Work& work) {
  constexpr int threads = 256;
  const Operand& row = work.arrays[0];
  const backend::Box whole = elementwise_box(work.expression, work.outputs[0]);
  const std::int64_t window = binding_words(limits(), row.dtype);
  for_each_block(whole.shape(), block_shape(whole.operands, whole.shape(), limits()), [&](const Block& block) {
    for (std::int64_t first = 0; first < row.layout.count(); first += window) {
      const std::int64_t length = std::min(window, row.layout.count() - first);
      const Words words = bind_words(*row.storage, row.layout.offset + first, length, limits(), row.dtype);
      backend::Box box = block.of(whole);
      Launch launch(*this, "gpu/kernels/search/search.wgsl", "search", box, work.expression, {.stores = 0});
      launch.set_value(lane_of(row.dtype))
          .set("THREADS", threads)
          .set("OUTPUT", std::ssize(box.operands) - 1)
          .set("ROW", launch.add_input(words.binding))
          .pass("count", box.inner_count())
          .pass("start", words.first)
          .pass("length", length)
          .pass("right", search.right)
          .pass("continues", first > 0)
          .run(ceil_div(box.inner_count(), 4 * threads), box.inner_count() * (64 + work.expression.weight()));
    }
  });
}

}  // namespace wgx::gpu
