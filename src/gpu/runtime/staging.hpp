// A buffer that the host can map. Its state is tracked here: wgpu-native cannot be asked, and aborts on a mistake.
#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "gpu/runtime/context.hpp"

namespace wgx::webgpu {

class Staging {
 public:
  Staging(Context& context, std::uint64_t bytes, WGPUMapMode mode);

  [[nodiscard]] WGPUBuffer handle() const { return buffer_.get(); }
  [[nodiscard]] std::uint64_t id() const { return id_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  // The caller of these two holds the device's mutex. No command that is yet to be submitted may use the buffer.
  void request_map();
  void unmap();

  // Whether the request has been answered.
  [[nodiscard]] bool is_ready() const { return *state_ != State::pending; }
  // Waits for the answer.
  [[nodiscard]] std::span<std::byte> memory() const;

 private:
  enum class State : std::uint8_t { pending, mapped, failed };

  Context& context_;
  BufferHandle buffer_;
  std::uint64_t id_;
  std::uint64_t bytes_;
  WGPUMapMode mode_;
  // Shared with the callback, which may outlive this.
  std::shared_ptr<std::atomic<State>> state_ = std::make_shared<std::atomic<State>>(State::failed);
};

}  // namespace wgx::webgpu
