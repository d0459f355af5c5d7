// Copies between the host and storage buffers, through staging buffers that are reused.
// wgpuQueueWriteBuffer is several times slower, overtakes recorded commands, and loses the device if memory is short.
#pragma once

#include <deque>

#include "webgpu/staging.hpp"
#include "webgpu/stream.hpp"

namespace wgx::webgpu {

// The caller does not hold the device's mutex: these take it for each piece, and never while they copy or wait.
class Transfers {
 public:
  Transfers(Context& context, Stream& stream, std::mutex& mutex);

  void upload(const Buffer& buffer, std::span<const std::byte> bytes);
  void download(WGPUBuffer buffer, std::uint64_t offset, std::span<std::byte> bytes);

 private:
  using StagingPtr = std::unique_ptr<Staging>;

  void upload_small(const Buffer& buffer, std::span<const std::byte> bytes);
  // A buffer that is mapped for writing, or soon will be.
  StagingPtr take_writable(std::deque<StagingPtr>& ring, std::uint64_t bytes);
  StagingPtr start_read(WGPUBuffer buffer, std::uint64_t offset, std::uint64_t bytes);

  Context& context_;
  Stream& stream_;
  std::mutex& mutex_;
  std::deque<StagingPtr> large_ring_;
  std::deque<StagingPtr> small_ring_;
  std::vector<StagingPtr> readable_;

  // Small uploads share a buffer until the next submit.
  StagingPtr shared_;
  std::span<std::byte> shared_room_;
};

}  // namespace wgx::webgpu
