/// Tracing a function once and replaying it, for bindings to languages that can tell what a function reads.
#pragma once

#include "wgx/compile.hpp"
#include "wgx/tensor.hpp"

namespace wgx::detail {

// Any thread may run it.
class WGX_API Replay {
 public:
  // `inputs` are like those of the trace, and in their order. Those that were written get their new values, and the
  // other outputs are the result. `seeds` are for its unseeded random tensors, and those that are unset are fresh.
  [[nodiscard]] std::vector<Tensor> run(std::span<Tensor* const> inputs,
                                        std::span<const std::optional<std::uint64_t>> seeds) const;
  // The same outputs, with no writes and no waits: one that depends on a bad index raises when it is read.
  [[nodiscard]] Replay without_checks() const;
  // False once one of its devices has been closed or lost.
  [[nodiscard]] bool is_usable() const;

 private:
  friend class Trace;
  struct State;

  std::shared_ptr<const State> state_;
};

// From its making until finish(), nothing that this thread asks of tensors runs.
class WGX_API Trace {
 public:
  Trace();
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  // Stands for tensors of that one's dtype, shape and device. Any other that is used is a constant.
  Tensor add_input(const Tensor& like);
  // How many seeds a replay takes so far.
  [[nodiscard]] std::size_t seeds() const;

  // `written` has an input's number and its new value. Only one that `keeps_function` has without_checks().
  Replay finish(Plans& plans, const std::vector<Tensor>& outputs,
                const std::vector<std::pair<std::size_t, Tensor>>& written, bool keeps_function);

  // Runs it as if there were no trace.
  static void outside(const std::function<void()>& work);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

// Equal for tensors that are on the same opening of a device.
WGX_API const void* opening_of(const Tensor& x);

}  // namespace wgx::detail
