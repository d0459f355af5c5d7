#include "gpu/kernels/windows.hpp"

#include <algorithm>

namespace wgx::gpu {
namespace {

using backend::Operand;

// The most that a device may ask of a binding's offset.
constexpr std::uint64_t alignment = 256;
// Room to round both ends of a binding, wherever it starts, and for the outputs that lie side by side in it.
constexpr std::uint64_t slack = alignment + 48;

bool whole_buffer_fits(const Operand& operand, const DeviceLimits& limits) {
  return operand.storage == nullptr || round_up(operand.storage->bytes(), 16) <= limits.max_binding_bytes;
}

}  // namespace

Operand Block::of(Operand operand) const {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) operand.layout.slice(axis, start[axis], shape[axis]);
  return operand;
}

backend::Box Block::of(backend::Box box) const {
  for (Operand& operand : box.operands) operand = of(operand);
  return box;
}

backend::Expression Block::of(backend::Expression expression) const {
  expression.shape = shape;
  for (Operand& operand : expression.operands) operand = of(operand);
  return expression;
}

bool fits(const Operand& operand, const DeviceLimits& limits) {
  if (whole_buffer_fits(operand, limits)) return true;
  const auto span = static_cast<std::uint64_t>(operand.highest() - operand.lowest() + 1);
  return span * itemsize(operand.dtype) + slack <= limits.max_binding_bytes;
}

Shape block_shape(std::span<const Operand> operands, Shape most, const DeviceLimits& limits) {
  for (Operand operand : operands) {
    Layout& layout = operand.layout;
    for (layout.shape = most; !fits(operand, limits); layout.shape = most) {
      const auto reach = [&](std::size_t axis) { return (most[axis] - 1) * std::abs(layout.strides[axis]); };
      std::size_t longest = 0;
      for (std::size_t axis = 1; axis < most.size(); ++axis) longest = reach(axis) > reach(longest) ? axis : longest;
      // A power of two keeps the blocks' starts aligned for vectors.
      most[longest] = power_of_two_above(most[longest]) / 2;
    }
  }
  return most;
}

void for_each_block(const Shape& whole, const Shape& block, const std::function<void(const Block&)>& visit) {
  Block part{whole, block};
  std::ranges::fill(part.start, 0);
  for (bool more = true; more;) {
    for (std::size_t axis = 0; axis < whole.size(); ++axis) {
      part.shape[axis] = std::min(block[axis], whole[axis] - part.start[axis]);
    }
    visit(part);
    more = false;
    for (std::size_t axis = whole.size(); axis-- > 0 && !more;) {
      part.start[axis] += block[axis];
      more = part.start[axis] < whole[axis];
      if (!more) part.start[axis] = 0;
    }
  }
}

std::vector<Block> stretches(const backend::Box& box, std::int64_t most_elements, const DeviceLimits& limits) {
  Shape block = box.shape();
  for (std::size_t axis = 0;
       element_count(block) > most_elements || block_shape(box.operands, block, limits) != block;) {
    while (block[axis] == 1) ++axis;
    block[axis] = power_of_two_above(block[axis]) / 2;
  }
  std::vector<Block> blocks;
  for_each_block(box.shape(), block, [&](const Block& part) { blocks.push_back(part); });
  return blocks;
}

std::int64_t binding_words(const DeviceLimits& limits, DType dtype) {
  return static_cast<std::int64_t>(std::min(limits.max_binding_bytes - slack, limits.max_buffer_bytes) /
                                   std::max<std::size_t>(4, itemsize(dtype)));
}

Words bind_words(const backend::Storage& storage, std::int64_t first, std::int64_t count, const DeviceLimits& limits,
                 DType dtype) {
  Operand operand{&storage, dtype, {{count}, {1}, first}};
  const webgpu::Binding binding = bind(operand, limits);
  return {binding, operand.layout.offset};
}

webgpu::Binding bind(Operand& operand, const DeviceLimits& limits) {
  const webgpu::Buffer& buffer = webgpu::Buffer::of(*operand.storage);
  if (whole_buffer_fits(operand, limits)) return {&buffer, 0, buffer.padded_bytes()};
  const std::uint64_t size = itemsize(operand.dtype);
  const std::uint64_t start = operand.lowest() * size / alignment * alignment;
  const std::uint64_t end = round_up((operand.highest() + 1) * size, 16);
  operand.layout.offset -= static_cast<std::int64_t>(start / size);
  return {&buffer, start, end - start};
}

webgpu::Binding bind_together(std::span<Operand> operands, const Operand& out, const DeviceLimits& limits) {
  if (whole_buffer_fits(out, limits)) return webgpu::Binding::whole(*out.storage);
  const auto shares = [&](const Operand& operand) { return operand.storage == out.storage; };
  std::int64_t lowest = out.lowest();
  std::int64_t highest = out.highest();
  for (const Operand& operand : operands) {
    if (shares(operand))
      std::tie(lowest, highest) = std::pair(std::min(lowest, operand.lowest()), std::max(highest, operand.highest()));
  }
  const Words words = bind_words(*out.storage, lowest, highest - lowest + 1, limits, out.dtype);
  for (Operand& operand : operands) operand.layout.offset -= shares(operand) ? lowest - words.first : 0;
  return words.binding;
}

}  // namespace wgx::gpu
