// Fitting work to the device's limit on one binding.
#pragma once

#include <functional>
#include <span>

#include "webgpu/memory.hpp"

namespace wgx::gpu {

// A part of an iteration space.
struct Block {
  Shape start;
  Shape shape;

  // An operand of the whole space, cut down to this part.
  [[nodiscard]] backend::Operand of(backend::Operand operand) const;
};

// Whether one binding can cover all of an operand's elements.
bool fits(const backend::Operand& operand, const DeviceLimits& limits);

// The largest blocks, no larger than `most`, in which each operand fits. The operands have one shape.
Shape block_shape(std::span<const backend::Operand> operands, Shape most, const DeviceLimits& limits);

// Covers `whole` with blocks, in row-major order.
void for_each_block(const Shape& whole, const Shape& block, const std::function<void(const Block&)>& visit);

// The binding for an operand that fits. The operand's offset becomes relative to it.
webgpu::Binding bind(backend::Operand& operand, const DeviceLimits& limits);

}  // namespace wgx::gpu
