// Choosing how a matmul runs.
#include <algorithm>

#include "backend/matrices.hpp"
#include "gpu/kernels/product/tiles.hpp"
#include "gpu/kernels/reduce/reduce.hpp"
#include "gpu/kernels/units/units.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::Matrices;
using backend::Storage;

// A thread loops once for every 8 or more values of k, and Mesa 22 silently ends it after 65535 turns.
constexpr std::int64_t longest_k = std::int64_t{1} << 18;

// With a vector, or tiny matrices, tiles would be nearly empty and memory sets the pace: sum the products instead.
bool suits_reduction(const Matrices& matrices) {
  return matrices.can_sum_terms() && (matrices.m() == 1 || matrices.n() == 1 || matrices.m() * matrices.n() <= 64);
}

void multiply_tiles(Backend& backend, const Matrices& matrices, const TilePlan& plan, const Expression& tail,
                    const Operand& out) {
  TailLaunch launch(backend, "gpu/kernels/product/tiles.wgsl", "matmul", tail, out, plan.n);
  describe_matrix(launch.launch(), 0, matrices.a, plan.tile, backend.limits());
  describe_matrix(launch.launch(), 1, matrices.b, plan.tile, backend.limits());
  launch.launch().set("COUNTS_TURNS", 0);
  run_tiles(backend, launch, plan, matrices.a.dtype, matrices.batch_rank());
}

// Many short rows times a few columns. A tile would be nearly empty.
bool is_narrow(const Matrices& matrices) {
  return matrices.batch_rank() == 0 && matrices.m() >= 1024 && matrices.n() <= 8 && matrices.k() <= 16 &&
         itemsize(matrices.a.dtype) == 4;
}

void multiply_narrow(Backend& backend, const Matrices& matrices, const Expression& tail, const Operand& out) {
  constexpr std::int64_t threads = 128;
  const std::int64_t quads = ceil_div(matrices.n(), 4);
  TailLaunch tail_launch(backend, "gpu/kernels/product/narrow.wgsl", "narrow matmul", tail, out, matrices.n());
  Launch& launch = tail_launch.launch();
  for (int side = 0; side < 2; ++side) {
    Operand operand = side == 0 ? matrices.a : matrices.b;
    launch.set("BINDING", launch.add_input(bind(operand, backend.limits())), side)
        .pass("start", operand.layout.offset, side)
        .pass("row_step", operand.layout.strides[0], side)
        .pass("column_step", operand.layout.strides[1], side);
  }
  launch.set_value(lane_of(matrices.a.dtype))
      .set("THREADS", threads)
      .set("QUADS", quads)
      .pass("m", matrices.m())
      .pass("k", matrices.k())
      .run(ceil_div(matrices.m() * quads, threads), 4 * matrices.m() * (matrices.k() + matrices.n()));
}

// Everything fits a binding, and so do the parts that a long k needs.
void multiply_fitting(Backend& backend, const Matrices& matrices, const Expression& tail, const Operand& out) {
  if (is_narrow(matrices)) return multiply_narrow(backend, matrices, tail, out);
  constexpr std::int64_t shortest_chunk = 256;
  const std::int64_t count = out.layout.count();
  const DType dtype = matrices.product_dtype();
  const std::int64_t most_splits = std::max<std::int64_t>(
      1, std::min(matrices.k() / shortest_chunk, binding_words(backend.limits(), dtype) / count));
  const TilePlan plan = choose_tile(
      backend, {{}, matrices.batches(), matrices.m(), matrices.n(), matrices.k(), ceil_div(matrices.k(), longest_k)},
      dtype == float64 ? backend.policy.matmul.double_tiles : backend.policy.matmul.tiles, most_splits,
      words_in(lane_of(dtype)));
  finish_in_parts(backend, dtype, plan.splits, plan.n, tail, out, [&](const Expression& own_tail, const Operand& to) {
    multiply_tiles(backend, matrices, plan, own_tail, to);
  });
}

void multiply_in_blocks(Backend& backend, const Matrices& matrices, const Storage& product) {
  const std::size_t m_axis = matrices.batch_rank();
  const std::size_t k_axis = m_axis + 2;
  const DType dtype = matrices.product_dtype();
  Shape shape = matrices.a.layout.shape;
  shape[m_axis + 1] = matrices.n();
  const auto [a, b] = matrices.spread();
  const std::array operands{a, b, with_axis(Operand::dense(product, dtype, shape), k_axis, matrices.k())};

  Shape most = a.layout.shape;
  most[k_axis] = std::min(most[k_axis], longest_k);
  for_each_block(a.layout.shape, block_shape(operands, most, backend.limits()), [&](const Block& block) {
    const Matrices part = Matrices::from_spread(block.of(operands[0]), block.of(operands[1]));
    const Operand out = without_axis(block.of(operands[2]), k_axis);
    const Operand fresh = Operand::product(dtype, out.layout.shape);
    const bool first = block.start[k_axis] == 0;
    multiply_fitting(backend, part, first ? Expression::of(fresh) : Expression::of(ir::Op::add, dtype, fresh, out),
                     out);
  });
}

}  // namespace

void Backend::run(const ir::Matmul& /*matmul*/, const Work& work) {
  Matrices matrices{work.arrays[0], work.arrays[1]};
  const Expression& tail = work.expression;
  const Operand& out = work.outputs[0];

  const DType dtype = matrices.product_dtype();
  // Where a product takes many instructions, tiles have no loads worth saving.
  const bool has_tiles = itemsize(dtype) == 4 || (dtype == float64 && longs() != wgsl::Longs::lowered);
  if (suits_reduction(matrices) || !has_tiles) {
    const bool keeps_size =
        itemsize(out.dtype) == itemsize(dtype) || (is_floating(out.dtype) && widened(out.dtype) == dtype);
    if (!tail.is_plain() && keeps_size && matrices.can_sum_terms() &&
        reduce_with_tail(*this, {ir::Reduction::sum, 1U << (matrices.terms().shape.size() - 1)}, matrices.terms(), tail,
                         out))
      return;
    return multiply_then_map(*this, dtype, tail, out,
                             [&](const Storage& product) { matrices.sum_terms(*this, product); });
  }
  if (multiply_on_units(*this, matrices, tail, out)) return;
  // The only narrow dtypes that tiles read are floats.
  std::array<std::shared_ptr<Storage>, 2> copies;
  if (itemsize(matrices.a.dtype) < 4 && !is_floating(dtype))
    matrices = {widened_copy(*this, matrices.a, copies[0]), widened_copy(*this, matrices.b, copies[1])};
  const auto fit = [&](const Operand& operand) { return fits(operand, limits()); };
  const std::int64_t parts = out.layout.count() * ceil_div(matrices.k(), longest_k);
  if (fit(matrices.a) && fit(matrices.b) && fit(out) && std::ranges::all_of(tail.operands, fit) &&
      (matrices.k() <= longest_k || parts <= std::min<std::int64_t>(1 << 20, binding_words(limits(), dtype)))) {
    return multiply_fitting(*this, matrices, tail, out);
  }
  multiply_then_map(*this, dtype, tail, out,
                    [&](const Storage& product) { multiply_in_blocks(*this, matrices, product); });
}

}  // namespace wgx::gpu
