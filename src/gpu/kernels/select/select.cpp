// Keeping the elements that a mask selects.
#include <utility>

#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/scan/scan.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::Box;
using ir::Reduction;

// Cuts the elements into stretches that fit a binding, with the same number of tiles for each.
class Selector {
 public:
  Selector(Backend& backend, const Expression& masked)
      : backend_(backend),
        masked_(masked),
        whole_(sequence_box(masked)),
        blocks_(stretches(whole_, binding_words(backend.limits(), dtype_of(masked.program.result_lane())),
                          backend.limits())),
        threads_(backend.policy.select.threads),
        quads_(masked.program.cost() <= 4 * cheap_program ? backend.policy.select.quads : 1) {
    while (std::cmp_greater((2 + 4 * words_in(masked.program.result_lane())) * tile() + 9 * threads_,
                            backend.limits().max_workgroup_bytes))
      quads_ /= 2;
    tiles_ = ceil_div(element_count(blocks_[0].shape), tile());
  }

  backend::Tally count() {
    const std::int64_t stretches = std::ssize(blocks_);
    const std::int64_t all = stretches * tiles_;
    const auto counts = backend_.allocate(4 * all);
    for (std::int64_t i = 0; i < stretches; ++i) {
      Box box = blocks_[i].of(whole_);
      const Words words = bind_words(*counts, i * tiles_, tiles_, backend_.limits());
      prepare(box, true, uint32)
          .set_output(words.binding)
          .pass("first_tile", words.first)
          .run(tiles_, box.inner_count() * masked_.weight());
    }
    const auto ends = backend_.allocate(4 * all);
    scan_counts(backend_, *counts, *ends, all, false);
    if (stretches == 1) return {ends, all - 1, 1, ends};
    backend_.map(Expression::of({ends.get(), uint32, {{stretches}, {tiles_}, tiles_ - 1}}),
                 Operand::dense(*counts, uint32, {stretches}));
    return {counts, 0, stretches, ends};
  }

  void select(const backend::Tally& tally, std::span<const std::uint32_t> totals, const Operand& out) {
    if (itemsize(out.dtype) < 4) backend_.runtime().clear(webgpu::Binding::whole(*out.storage));
    for (std::int64_t i = 0, done = 0; i < std::ssize(blocks_); done = totals[i++]) {
      if (totals[i] == done) continue;
      Box box = blocks_[i].of(whole_);
      Operand window = out;
      window.layout.slice(0, done, totals[i] - done);
      const Words ends = bind_words(*tally.detail, i * tiles_, tiles_, backend_.limits());
      Launch launch = prepare(box, false, out.dtype);
      launch.set_output(bind(window, backend_.limits()));
      launch.set("ENDS", launch.add_input(ends.binding))
          .pass("first_tile", ends.first)
          .pass("done", done)
          .pass("start", window.layout.offset)
          .run(tiles_, box.inner_count() * (4 + masked_.weight()));
    }
  }

 private:
  [[nodiscard]] std::int64_t tile() const { return std::int64_t{4} * quads_ * threads_; }

  Launch prepare(Box& box, bool counts, DType dtype) {
    Launch launch(backend_, "gpu/kernels/select/select.wgsl", counts ? "count selected" : "select", box, masked_,
                  {.stores = 0});
    launch.set_total(Reduction::sum, Lane::u32)
        .set("THREADS", threads_)
        .set("QUADS", quads_)
        .set("HAS_ROWS", 0)
        .set("COUNTS", counts)
        .set("NARROW", itemsize(dtype) < 4)
        .set("HALF", dtype == float16)
        .set("UNUSED_BITS", dtype == bfloat16 ? 16 : 0)
        .set("KEEPS_LONGS", itemsize(dtype) == 8)
        .set("PER_WORD", std::max<std::int64_t>(1, 4 / itemsize(dtype)))
        .pass_long("neutral", 0)
        .pass("count", box.inner_count())
        .pass("tiles", tiles_);
    return launch;
  }

  Backend& backend_;
  const Expression& masked_;
  Box whole_;
  std::vector<Block> blocks_;
  int threads_;
  int quads_;
  std::int64_t tiles_ = 0;  // Of each stretch.
};

}  // namespace

backend::Tally Backend::count_selected(const Expression& masked) { return Selector(*this, masked).count(); }

void Backend::select(const Expression& masked, const backend::Tally& tally, std::span<const std::uint32_t> totals,
                     const Operand& out) {
  Selector(*this, masked).select(tally, totals, out);
}

}  // namespace wgx::gpu
