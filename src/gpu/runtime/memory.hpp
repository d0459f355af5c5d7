// Pooled storage buffers.
#pragma once

#include <atomic>
#include <memory>

#include "backend/expression.hpp"
#include "core/pool.hpp"
#include "gpu/runtime/context.hpp"

namespace wgx::webgpu {

inline constexpr WGPUBufferUsage storage_usage =
    WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;

// The queue runs in order, so a buffer can be reused as soon as its last user has been recorded.
struct Memory {
  struct Allocation {
    BufferHandle handle;
    std::uint64_t id = 0;
    std::atomic<std::uint64_t>* freed = nullptr;

    Allocation(BufferHandle handle, std::uint64_t id, std::atomic<std::uint64_t>& freed)
        : handle(std::move(handle)), id(id), freed(&freed) {}
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation() { ++*freed; }
  };
  using Block = std::unique_ptr<Allocation>;

  Memory(std::shared_ptr<Context> context, std::uint64_t max_kept_bytes,
         std::optional<std::uint64_t> max_live_bytes = {})
      : context(std::move(context)),
        pool(this->context->capabilities().info.limits.max_buffer_bytes, max_kept_bytes, max_live_bytes) {}

  std::shared_ptr<Context> context;
  // How many buffers have left the pool for good. Cached bind groups would keep them alive.
  std::atomic<std::uint64_t> freed{0};
  Pool<Block> pool;
};

// What a kernel can bind. It does not own the buffer.
class Buffer : public backend::Storage {
 public:
  Buffer(WGPUBuffer handle, std::uint64_t id, std::uint64_t bytes) : Storage(bytes), handle_(handle), id_(id) {}

  static const Buffer& of(const backend::Storage& storage) { return static_cast<const Buffer&>(storage); }

  [[nodiscard]] WGPUBuffer handle() const { return handle_; }
  [[nodiscard]] std::uint64_t id() const { return id_; }
  // What kernels may touch: whole vectors.
  [[nodiscard]] std::uint64_t padded_bytes() const { return round_up(bytes(), 16); }

 private:
  WGPUBuffer handle_;
  std::uint64_t id_;
};

class PooledBuffer final : public Buffer {
 public:
  PooledBuffer(std::shared_ptr<Memory> memory, std::uint64_t bytes, Memory::Block block)
      : Buffer(block->handle.get(), block->id, bytes), memory_(std::move(memory)), block_(std::move(block)) {}
  PooledBuffer(const PooledBuffer&) = delete;
  PooledBuffer& operator=(const PooledBuffer&) = delete;
  ~PooledBuffer() override { memory_->pool.give(bytes(), std::move(block_), !external); }

 private:
  std::shared_ptr<Memory> memory_;
  Memory::Block block_;
};

// One that is no part of the pool. WebGPU makes it zeros.
class OwnBuffer final : public Buffer {
 public:
  OwnBuffer(Context& context, std::uint64_t bytes)
      : OwnBuffer(context.create_buffer(bytes, storage_usage), context.next_id(), bytes) {}

 private:
  OwnBuffer(BufferHandle handle, std::uint64_t id, std::uint64_t bytes)
      : Buffer(handle.get(), id, bytes), owner_(std::move(handle)) {}

  BufferHandle owner_;
};

// A buffer that the caller made.
class WrappedBuffer final : public Buffer {
 public:
  WrappedBuffer(std::shared_ptr<Memory> memory, WGPUBuffer buffer, std::uint64_t bytes)
      : Buffer(buffer, memory->context->next_id(), bytes),
        memory_(std::move(memory)),
        allocation_(share(memory_->context->api(), buffer), id(), memory_->freed) {}

 private:
  std::shared_ptr<Memory> memory_;
  Memory::Allocation allocation_;
};

// A range of a buffer, as a kernel sees it.
struct Binding {
  const Buffer* buffer;
  std::uint64_t offset;
  std::uint64_t bytes;

  static Binding whole(const backend::Storage& storage) {
    return {&Buffer::of(storage), 0, Buffer::of(storage).padded_bytes()};
  }
};

}  // namespace wgx::webgpu
