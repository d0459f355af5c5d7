// Writing by position. A target that is larger than a binding is written a window at a time.
#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {

void Backend::run(const ir::Put& /*put*/, const Work& work) {
  constexpr int threads = 256;
  const Expression& both = work.expression;
  const Operand& target = work.outputs[0];
  const std::int64_t size = target.layout.count();
  const std::int64_t window = fits(target, limits()) ? size : binding_words(limits(), target.dtype);
  for (std::int64_t first = 0; first < size; first += window) {
    const backend::Lookup entries{std::min(window, size - first), 1};
    const Layout start{.offset = target.layout.offset + first};
    const backend::Box whole = elementwise_box(both, Operand{nullptr, uint32, start.broadcast(both.shape)});
    for_each_block(whole.shape(), block_shape(whole.operands, whole.shape(), limits()), [&](const Block& block) {
      backend::Box box = block.of(whole);
      box.operands.back() = {target.storage, target.dtype, start.broadcast(block.shape), Operand::Source::memory,
                             &entries};
      Launch(*this, "gpu/kernels/scatter/put.wgsl", "put", box, both, {.aligned = false, .gap = threads})
          .set("THREADS", threads)
          .set("TARGET", std::ssize(both.operands))
          .pass("count", box.inner_count())
          .pass("first", first)
          .run(ceil_div(box.inner_count(), 4 * threads), box.inner_count() * (32 + both.weight()));
    });
  }
}

}  // namespace wgx::gpu
