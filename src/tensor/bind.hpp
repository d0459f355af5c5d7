// The one door: every operation on tensors passes through bind(), which runs it, or records it under a trace.
#pragma once

#include "schedule/run.hpp"
#include "tensor/access.hpp"

namespace wgx {

using schedule::Nodes;

// The inputs of a primitive: `{a, b}`, or any array of them.
struct BoundInputs : std::span<const schedule::Input> {
  using span::span;
  BoundInputs(span all) : span(all) {}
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

  // Null if this thread has none.
  static Recorder* current();

  virtual Nodes record(const schedule::Call& call) = 0;
  // Two 0-d uint32 tensors that stand for a new seed in each run, or none if a plain number will do.
  virtual Nodes fresh_seed(const BackendPtr& /*backend*/) { return {}; }

  // While one lives, this thread's calls run.
  class Pause {
   public:
    Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    Recorder* paused_;
  };

 private:
  Recorder* outer_;
};

// From the system's generator, which knows of no earlier call, and no parent process.
std::uint64_t fresh_seed();

// A primitive on complex numbers, as primitives on their parts. Gives no nodes for one that only moves them.
Nodes lower_complex(const ir::Primitive& primitive, BoundInputs inputs);

// What a fused routine is made of, for a back end that does not support it.
Nodes decompose(const ir::Normalize& how, BoundInputs inputs);
Nodes decompose(const ir::Attention& how, BoundInputs inputs);
Nodes decompose(ir::Factor how, BoundInputs inputs);

}  // namespace wgx
