// Pooled storage buffers.
#pragma once

#include <atomic>
#include <memory>

#include "backend/expression.hpp"
#include "core/pool.hpp"
#include "webgpu/context.hpp"

namespace wgx::webgpu {

// The queue runs in order, so a buffer can be reused as soon as its last user has been recorded.
struct Memory {
  struct Allocation {
    BufferHandle handle;
    std::uint64_t id = 0;  // Never reused, as an address may be.
    std::atomic<std::uint64_t>* freed = nullptr;

    Allocation(BufferHandle handle, std::uint64_t id, std::atomic<std::uint64_t>& freed)
        : handle(std::move(handle)), id(id), freed(&freed) {}
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation() { ++*freed; }
  };
  using Block = std::unique_ptr<Allocation>;

  Memory(std::shared_ptr<Context> context, std::uint64_t max_kept_bytes)
      : context(std::move(context)), pool(this->context->capabilities().info.limits.max_buffer_bytes, max_kept_bytes) {}

  std::shared_ptr<Context> context;
  std::uint64_t made = 0;
  // How many buffers have left the pool for good. Cached bind groups would keep them alive.
  std::atomic<std::uint64_t> freed{0};
  Pool<Block> pool;
};

class Buffer final : public backend::Storage {
 public:
  Buffer(std::shared_ptr<Memory> memory, std::uint64_t bytes, Memory::Block block)
      : Storage(bytes), memory_(std::move(memory)), block_(std::move(block)) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() override { memory_->pool.give(bytes(), std::move(block_)); }

  static const Buffer& of(const backend::Storage& storage) { return static_cast<const Buffer&>(storage); }

  [[nodiscard]] WGPUBuffer handle() const { return block_->handle.get(); }
  [[nodiscard]] std::uint64_t id() const { return block_->id; }
  // What kernels may touch: whole vectors.
  [[nodiscard]] std::uint64_t padded_bytes() const { return round_up(bytes(), 16); }

 private:
  std::shared_ptr<Memory> memory_;
  Memory::Block block_;
};

// A range of a buffer, as a kernel sees it.
struct Binding {
  const Buffer* buffer;
  std::uint64_t offset;
  std::uint64_t bytes;
};

}  // namespace wgx::webgpu
