// Choosing how a matmul runs.
#include <algorithm>

#include "gpu/matmul_tile.hpp"
#include "gpu/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::Reduction;
using backend::Storage;

// A thread loops once for every 8 or more values of k, and Mesa 22 silently ends it after 65535 turns.
constexpr std::int64_t longest_k = std::int64_t{1} << 18;

Operand product_operand(DType dtype, const Shape& shape) {
  return {nullptr, dtype, Layout::dense(shape), Operand::Source::product};
}

// With a vector, or tiny matrices, tiles would be nearly empty and memory sets the pace: sum the products instead.
bool suits_reduction(const Matrices& matrices) {
  return matrices.can_sum_terms() && (matrices.m() == 1 || matrices.n() == 1 || matrices.m() * matrices.n() <= 64);
}

// Everything fits a binding.
void multiply_fitting(Backend& backend, const Matrices& matrices, const Expression& tail, const Operand& out) {
  const TilePlan plan = plan_tiles(backend, matrices);
  if (plan.splits == 1) return multiply_tiles(backend, matrices, plan, tail, out);

  const DType dtype = matrices.product_dtype();
  const std::int64_t count = out.layout.count();
  const auto parts = backend.allocate(4 * plan.splits * count);
  const Operand each = Operand::dense(*parts, dtype, {plan.splits, count});
  multiply_tiles(backend, matrices, plan, Expression::of(product_operand(dtype, each.layout.shape)), each);
  if (tail.is_plain() && out.dtype == dtype && out.layout == Layout::dense(out.layout.shape)) {
    return backend.reduce(Reduction::sum, Expression::of(each), 1, *out.storage);
  }
  const auto total = backend.allocate(4 * count);
  backend.reduce(Reduction::sum, Expression::of(each), 1, *total);
  backend.map(tail.reading_product_from(*total), out);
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
    const Operand fresh = product_operand(dtype, out.layout.shape);
    const bool first = block.start[k_axis] == 0;
    multiply_fitting(backend, part, first ? Expression::of(fresh) : Expression::of(expr::Op::add, dtype, fresh, out),
                     out);
  });
}

}  // namespace

void Backend::matmul(const Matrices& matrices, const Expression& tail, const Operand& out) {
  const DType dtype = matrices.product_dtype();
  if (suits_reduction(matrices)) {
    return multiply_then_map(*this, dtype, tail, out, [&](const Storage& product) {
      reduce(Reduction::sum, matrices.terms(), matrices.k_axis(), product);
    });
  }
  const auto fit = [&](const Operand& operand) { return fits(operand, limits()); };
  if (fit(matrices.a) && fit(matrices.b) && fit(out) && std::ranges::all_of(tail.operands, fit) &&
      matrices.k() <= longest_k) {
    return multiply_fitting(*this, matrices, tail, out);
  }
  multiply_then_map(*this, dtype, tail, out,
                    [&](const Storage& product) { multiply_in_blocks(*this, matrices, product); });
}

}  // namespace wgx::gpu
