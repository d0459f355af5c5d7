// Fitting a convolution to the device.
#include <algorithm>

#include "gpu/kernels/product/conv_kernels.hpp"
#include "gpu/kernels/units/units.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::Convolution;

constexpr std::size_t result_rank = 5;

// An operand of the result's shape over all eight axes.
Operand spread(Operand operand, const Shape& whole) {
  for (std::size_t axis = result_rank; axis < whole.size(); ++axis) operand.layout.add_axis(whole[axis], 0);
  return operand;
}

// Blocks of (image, group, filter, row, column, channel, kernel row, kernel column) in which everything fits.
Shape fitting_block(const Convolution& conv, ConvKernel kernel, std::span<const Operand> results,
                    const DeviceLimits& limits) {
  const auto [input, weight] = conv.spread();
  const Shape& whole = input.layout.shape;
  std::vector operands{input, weight};
  for (const Operand& operand : results) operands.push_back(spread(operand, whole));
  Shape block = block_shape(operands, whole, limits);
  // Mesa 22 silently ends a thread after 65535 turns of its loops.
  const std::int64_t deepest = kernel == ConvKernel::tiles ? 1 << 18 : 1 << 14;
  // A block's weights stay a matrix as long as its axes of depth are cut from the outside in.
  for (std::size_t axis = result_rank; axis < whole.size(); ++axis) {
    if (!std::equal(block.begin() + axis + 1, block.end(), whole.begin() + axis + 1)) block[axis] = 1;
    while (block[axis] > 1 && block[5] * block[6] * block[7] > deepest)
      block[axis] = power_of_two_above(block[axis]) / 2;
  }
  return block;
}

Shape leading(const Shape& shape) { return std::span(shape.begin(), result_rank); }

// Calls visit(part of the convolution, part of the result, whether that is new) for each block.
template <class Visit>
void for_each_part(const Convolution& conv, const Shape& block, Visit visit) {
  for_each_block(conv.spread()[0].layout.shape, block, [&](const Block& part) {
    visit(conv.part(part.start, part.shape), Block{leading(part.start), leading(part.shape)},
          part.start[5] + part.start[6] + part.start[7] == 0);
  });
}

// Runs the tail in each block's kernel, if it can take the result's shape and no output needs two blocks.
bool convolve_with_tail(Backend& backend, ConvKernel kernel, const Convolution& conv, const Expression& tail,
                        const Operand& out) {
  const auto fit = [&](const Operand& operand) { return fits(operand, backend.limits()); };
  const Shape whole = conv.spread()[0].layout.shape;
  if (fit(out) && std::ranges::all_of(tail.operands, fit) &&
      fitting_block(conv, kernel, {}, backend.limits()) == whole) {
    convolve_fitting(backend, kernel, conv, tail, out);
    return true;
  }
  const std::optional<Expression> shaped = tail.reshaped(conv.result_shape());
  if (!shaped) return false;
  const Operand result = Operand::dense(*out.storage, out.dtype, shaped->shape);
  std::vector<Operand> operands = shaped->operands;
  operands.push_back(result);
  const Shape block = fitting_block(conv, kernel, operands, backend.limits());
  if (!std::equal(block.begin() + result_rank, block.end(), whole.begin() + result_rank)) return false;
  for_each_part(conv, block, [&](const Convolution& part, const Block& outputs, bool) {
    convolve_fitting(backend, kernel, part, outputs.of(*shaped), outputs.of(result));
  });
  return true;
}

}  // namespace

void Backend::run(const ir::Conv& primitive, const Work& work) {
  const Convolution given = Convolution::of(primitive, work.arrays);
  const Expression& tail = work.expression;
  const Operand& out = work.outputs[0];

  const ConvKernel kernel = choose_kernel(given);
  if (kernel == ConvKernel::tiles && convolve_on_units(*this, given, tail, out)) return;
  Convolution conv = given;
  std::shared_ptr<backend::Storage> weights;
  if (kernel == ConvKernel::tiles && !conv.weight_matrices())
    conv.weight = dense_copy(*this, given.weight, given.weight.dtype, weights);
  if (convolve_with_tail(*this, kernel, conv, tail, out)) return;

  multiply_then_map(*this, float32, tail, out, [&](const backend::Storage& storage) {
    const Operand result = Operand::dense(storage, float32, conv.result_shape());
    for_each_part(conv, fitting_block(conv, kernel, {&result, 1}, limits()),
                  [&](const Convolution& part, const Block& outputs, bool is_new) {
                    const Operand total = outputs.of(result);
                    const Operand fresh = Operand::product(float32, outputs.shape);
                    const ir::Op op = conv.takes_max() ? ir::Op::maximum : ir::Op::add;
                    convolve_fitting(*this, kernel, part,
                                     is_new ? Expression::of(fresh) : Expression::of(op, float32, fresh, total), total);
                  });
  });
}

}  // namespace wgx::gpu
