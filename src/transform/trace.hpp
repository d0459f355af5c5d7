// From a C++ function on tensors to an ir::Function, and back to results.
#pragma once

#include <functional>

#include "backend/backend.hpp"
#include "ir/function.hpp"
#include "wgx/tensor.hpp"

namespace wgx::transform {

using Tensors = std::vector<Tensor>;

// A function, and what its numbers stand for.
struct Traced {
  ir::Function function;
  Tensors captured;
  std::vector<backend::BackendPtr> devices;
  // By input.
  std::vector<std::size_t> input_devices;
};

// Calls `body` once, with tensors that have the dtypes, shapes and devices of the examples, and no values. Nothing that
// this thread binds meanwhile runs. Reading one of those tensors, or anything made of them, raises.
Traced trace(const std::function<Tensors(const Tensors&)>& body, const Tensors& examples);

// Binds each equation in turn, so it queues what `body` would have, and can be traced itself. The inputs must be like
// the examples.
Tensors interpret(const Traced& traced, const Tensors& inputs);

}  // namespace wgx::transform
