// Softmax and layer norm, for rows that a workgroup can hold.
#include <algorithm>
#include <bit>

#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {

bool Backend::normalize(const backend::Normalization& how, const Expression& input, const Operand& out) {
  using Kind = backend::Normalization::Kind;
  const std::int64_t length = input.shape[how.axis];
  const bool across = out.layout.strides[how.axis] > 1;
  const std::int64_t threads = policy.normalize.threads;
  // Across, eight rows fill a cache sector.
  const std::int64_t lanes =
      std::min(across ? threads / 8 : threads, power_of_two_above(ceil_div(length, 4 * policy.normalize.quads)));
  const std::int64_t quads = ceil_div(length, 4 * lanes);
  // Each quad has a copy of the program.
  if (quads > (input.program.cost() <= 8 * cheap_program ? 16 : 4)) return false;

  backend::Box whole{input.operands};
  whole.operands.push_back(out);
  Shape others;
  for (std::size_t axis = 0; axis < input.shape.size(); ++axis) {
    if (axis != how.axis) others.push_back(static_cast<std::int64_t>(axis));
  }
  whole.arrange(others, {how.axis});
  const Shape block = block_shape(whole.operands, whole.shape(), limits());
  if (block.back() < length) return false;

  for_each_block(whole.shape(), block, [&](const Block& rows) {
    backend::Box box = rows.of(whole);
    // Where the output cannot take vectors, neighbouring threads take neighbouring elements instead.
    const bool aligned = across || wgsl::Walk::can_store_vectors(box);
    const std::int64_t gap = aligned ? 1 : lanes;
    Launch(*this, "gpu/kernels/normalize/normalize.wgsl", how.name(), box, input,
           {.aligned = aligned, .gap = static_cast<std::uint32_t>(gap)})
        .set("THREADS", threads)
        .set("LANES", lanes)
        .set("ROUNDS", ceil_div(std::countr_zero(static_cast<std::uint64_t>(lanes)), 2))
        .set("QUADS", quads)
        .set("GAP", gap)
        .set("ACROSS", across)
        .set("LAYER_NORM", how.kind == Kind::layer_norm)
        .set("LOG", how.kind == Kind::log_softmax)
        .pass("rows", box.outer_count())
        .pass("length", length)
        .pass("eps", std::bit_cast<std::uint32_t>(how.eps))
        .run(ceil_div(box.outer_count() * lanes, threads), element_count(box.shape()) * (8 + input.weight()));
  });
  return true;
}

}  // namespace wgx::gpu
