// Keeps tensors within a card's own memory. When that is full, wgpu takes the host's without a word: kernels then run
// at the speed of the bus, until the host runs out too.
#pragma once

#include <functional>
#include <optional>

#include "gpu/runtime/adapter.hpp"

namespace wgx::webgpu {

// How many more bytes the driver would let this process have on the adapter, if it says. WebGPU cannot tell, so this
// asks Vulkan. wgpu's own threshold is no help: it applies to every heap, and many cards have one of 256 MiB.
std::optional<std::uint64_t> free_memory(const Adapter& adapter);

class Budget {
 public:
  using Ask = std::function<std::optional<std::uint64_t>()>;

  explicit Budget(Ask free_memory) : free_memory_(std::move(free_memory)) {}

  // Whether a new buffer of this size has room. If so, it is counted.
  [[nodiscard]] bool admits(std::uint64_t bytes);

 private:
  Ask free_memory_;
  // What may be taken before the driver is asked again. The first question is slow, and small programs never ask it.
  std::uint64_t allowance_ = std::uint64_t{512} << 20;
};

}  // namespace wgx::webgpu
