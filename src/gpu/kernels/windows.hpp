// Fitting work to the device's limit on one binding.
#pragma once

#include <functional>
#include <span>

#include "backend/box.hpp"
#include "gpu/runtime/memory.hpp"

namespace wgx::gpu {

// A part of an iteration space.
struct Block {
  Shape start;
  Shape shape;

  // An operand of the whole space, cut down to this part.
  [[nodiscard]] backend::Operand of(backend::Operand operand) const;
  [[nodiscard]] backend::Box of(backend::Box box) const;
  [[nodiscard]] backend::Expression of(backend::Expression expression) const;
};

// Whether one binding can cover all of an operand's elements.
bool fits(const backend::Operand& operand, const DeviceLimits& limits);

// The largest blocks, no larger than `most`, in which each operand fits. The operands have one shape.
Shape block_shape(std::span<const backend::Operand> operands, Shape most, const DeviceLimits& limits);

// Covers `whole` with blocks, in row-major order.
void for_each_block(const Shape& whole, const Shape& block, const std::function<void(const Block&)>& visit);

// Blocks of up to `most_elements` in which each operand fits, and which follow each other in row-major order.
// The first is the largest.
std::vector<Block> stretches(const backend::Box& box, std::int64_t most_elements, const DeviceLimits& limits);

// How many dense elements fit in a binding and in a buffer, wherever they start.
std::int64_t binding_words(const DeviceLimits& limits, DType dtype = uint32);

struct Words {
  webgpu::Binding binding{};
  std::int64_t first = 0;  // Within the binding.
};

// The binding for elements of a buffer that fit.
Words bind_words(const backend::Storage& storage, std::int64_t first, std::int64_t count, const DeviceLimits& limits,
                 DType dtype = uint32);

// The binding for an operand that fits. The operand's offset becomes relative to it.
webgpu::Binding bind(backend::Operand& operand, const DeviceLimits& limits);
// The same for all those that lie in the buffer of `out`, which is one of them.
webgpu::Binding bind_together(std::span<backend::Operand> operands, const backend::Operand& out,
                              const DeviceLimits& limits);

}  // namespace wgx::gpu
