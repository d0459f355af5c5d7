// The one door: every operation on tensors passes through bind(), which runs it, or records it under a trace.
#pragma once

#include "schedule/run.hpp"
#include "tensor/access.hpp"

namespace wgx {

using schedule::Nodes;

// The inputs of a primitive: `{a, b}`, or any array of them.
struct BoundInputs : std::span<const schedule::Input> {
  using span::span;
  BoundInputs(std::initializer_list<schedule::Input> list) : span(list.begin(), list.size()) {}
};

// It runs on `backend`, or on that of the first input. Its arguments have been checked.
Nodes bind(const ir::Primitive& primitive, BoundInputs inputs, const BackendPtr& backend);
inline Nodes bind(const ir::Primitive& primitive, BoundInputs inputs) {
  return wgx::bind(primitive, inputs, inputs[0]->backend);
}

// For a primitive with one output.
inline NodePtr bind_one(const ir::Primitive& primitive, BoundInputs inputs) {
  return std::move(wgx::bind(primitive, inputs)[0]);
}

// While one lives, it gets this thread's calls of bind(). The innermost counts.
class Recorder {
 public:
  Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  virtual ~Recorder();

  virtual Nodes record(const schedule::Call& call) = 0;

 private:
  Recorder* outer_;
};

// A primitive on complex numbers, as primitives on their parts. Gives no nodes for one that only moves them.
Nodes lower_complex(const ir::Primitive& primitive, BoundInputs inputs);

// What a fused routine is made of, for a back end that does not support it.
Nodes decompose(const ir::Normalize& how, BoundInputs inputs);

}  // namespace wgx
