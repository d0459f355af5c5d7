// Softmax and the norms, for rows that a workgroup can hold.
#include <algorithm>
#include <bit>

#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {

namespace {

// How the rows are shared out.
struct Plan {
  Plan(const Backend& backend, const ir::Normalize& how, const Work& work)
      : length(work.expression.shape[how.axis]),
        across(work.outputs[0].layout.strides[how.axis] > 1),
        threads(backend.policy.normalize.threads),
        has_spare_threads(!across && length <= 16 * threads &&
                          element_count(work.expression.shape) <= length * backend.policy.normalize.few_rows),
        // Across, eight rows fill a cache sector.
        lanes(has_spare_threads ? threads
                                : std::min(across ? threads / 8 : threads,
                                           power_of_two_above(ceil_div(length, 4 * backend.policy.normalize.quads)))),
        quads(has_spare_threads ? power_of_two_above(ceil_div(length, 4 * lanes)) : ceil_div(length, 4 * lanes)),
        whole{work.expression.operands} {
    whole.operands.push_back(work.outputs[0]);
    Shape others;
    for (std::size_t axis = 0; axis < work.expression.shape.size(); ++axis) {
      if (axis != how.axis) others.push_back(static_cast<std::int64_t>(axis));
    }
    whole.arrange(others, {how.axis});
    block = block_shape(whole.operands, whole.shape(), backend.limits());
  }

  std::int64_t length;
  bool across;
  std::int64_t threads;
  // One kernel then serves all lengths up to a power of two, so a loop whose rows grow compiles few.
  bool has_spare_threads;
  std::int64_t lanes;
  std::int64_t quads;
  backend::Box whole;
  Shape block;
};

}  // namespace

bool Backend::supports(const ir::Normalize& how, const Work& work) const {
  const Plan plan(*this, how, work);
  // Each quad has a copy of the program.
  return work.expression.program.result_lane() == Lane::f32 &&
         plan.quads <= (work.expression.program.cost() <= 8 * cheap_program ? 16 : 4) &&
         plan.block.back() == plan.length;
}

void Backend::run(const ir::Normalize& how, const Work& work) {
  using Kind = ir::Normalize::Kind;
  const Expression& input = work.expression;
  const Plan plan(*this, how, work);
  for_each_block(plan.whole.shape(), plan.block, [&](const Block& rows) {
    backend::Box box = rows.of(plan.whole);
    // Where the output cannot take vectors, neighbouring threads take neighbouring elements instead.
    const bool aligned = plan.across || (!plan.has_spare_threads && wgsl::Walk::can_store_vectors(box));
    const std::int64_t gap = aligned ? 1 : plan.lanes;
    Launch(*this, "gpu/kernels/normalize/normalize.wgsl", name(how.kind), box, input,
           {.aligned = aligned, .gap = static_cast<std::uint32_t>(gap)})
        .set("THREADS", plan.threads)
        .set("LANES", plan.lanes)
        .set("ROUNDS", ceil_div(std::countr_zero(static_cast<std::uint64_t>(plan.lanes)), 2))
        .set("QUADS", plan.quads)
        .set("GAP", gap)
        .set("ACROSS", plan.across)
        .set("LAYER_NORM", how.kind >= Kind::layer_norm)
        .set("CENTRES", how.kind == Kind::layer_norm)
        .set("LOG", how.kind == Kind::log_softmax)
        .pass("rows", box.outer_count())
        .pass("length", plan.length)
        .pass("eps", std::bit_cast<std::uint32_t>(static_cast<float>(how.eps)))
        .run(ceil_div(box.outer_count() * plan.lanes, plan.threads), element_count(box.shape()) * (8 + input.weight()));
  });
}

}  // namespace wgx::gpu
