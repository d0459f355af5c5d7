// Copies between the host and storage buffers, through staging buffers that are reused.
// wgpuQueueWriteBuffer is several times slower, overtakes recorded commands, and loses the device if memory is short.
#pragma once

#include <deque>

#include "core/copy.hpp"
#include "gpu/runtime/staging.hpp"
#include "gpu/runtime/stream.hpp"

namespace wgx::webgpu {

// The caller does not hold the device's mutex: these take it for each piece, and never for a large copy or a wait.
class Transfers {
 public:
  Transfers(Context& context, Stream& stream, std::mutex& mutex);

  void upload(const Buffer& buffer, std::span<const std::byte> bytes);
  void download(WGPUBuffer buffer, std::uint64_t offset, std::span<std::byte> bytes);

  // Queues a download, and gives what finishes it. It takes staging buffers for all of it at once.
  std::function<void(std::span<std::byte>)> start_download(WGPUBuffer buffer, std::uint64_t offset,
                                                           std::uint64_t bytes);

  // Lets a kernel write a small result straight to a staging buffer, which saves the GPU a copy and a barrier. Gives
  // what finishes the read, or nothing if that cannot be done. For this one, the caller holds the mutex.
  std::function<void(std::span<std::byte>)> download_from(std::uint64_t bytes,
                                                          const std::function<void(const Buffer&)>& kernel);

 private:
  using StagingPtr = std::shared_ptr<Staging>;

  void upload_small(const Buffer& buffer, std::span<const std::byte> bytes);
  // A buffer that is mapped for writing, or soon will be. It is a new one only while the ring has fewer than `most`.
  StagingPtr take_writable(std::deque<StagingPtr>& ring, std::uint64_t bytes, std::size_t most);
  // Submits what `fill` records, and asks to map the buffer. The caller holds the mutex.
  StagingPtr start_read(std::uint64_t bytes, const std::function<void(const Staging&)>& fill);
  // The same for a piece of a buffer. It takes the mutex.
  StagingPtr start_read(WGPUBuffer buffer, std::uint64_t offset, std::uint64_t bytes);
  void finish_read(const StagingPtr& staging, std::uint64_t skip, std::span<std::byte> bytes, Caches caches);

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
