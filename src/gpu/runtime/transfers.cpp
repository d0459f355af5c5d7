#include "gpu/runtime/transfers.hpp"

#include <algorithm>
#include <cstring>

#include "core/copy.hpp"

namespace wgx::webgpu {
namespace {

// While the host copies one piece, the GPU copies another.
constexpr std::uint64_t piece_bytes = std::uint64_t{8} << 20;
constexpr std::size_t ring_size = 4;
constexpr std::uint64_t small_bytes = std::uint64_t{256} << 10;
// Kernels are slow to write across the bus.
constexpr std::uint64_t most_direct_bytes = std::uint64_t{16} << 10;
constexpr std::size_t max_readable = 12;

}  // namespace

Transfers::Transfers(Context& context, Stream& stream, std::mutex& mutex)
    : context_(context), stream_(stream), mutex_(mutex) {
  stream.before_submit = [this] {
    if (shared_) shared_->unmap();
    shared_room_ = {};
  };
  stream.after_submit = [this] {
    if (!shared_) return;
    shared_->request_map();
    small_ring_.push_back(std::move(shared_));
  };
}

Transfers::StagingPtr Transfers::take_writable(std::deque<StagingPtr>& ring, std::uint64_t bytes, std::size_t most) {
  const std::scoped_lock lock(mutex_);
  if (!ring.empty() && !ring.front()->is_ready()) context_.poll();
  StagingPtr staging;
  if (ring.size() >= most || (!ring.empty() && ring.front()->is_ready())) {
    staging = std::move(ring.front());
    ring.pop_front();
  } else {
    staging = std::make_shared<Staging>(context_, bytes, WGPUMapMode_Write);
    staging->request_map();
  }
  return staging;
}

void Transfers::upload_small(const Buffer& buffer, std::span<const std::byte> bytes) {
  const std::uint64_t padded = round_up(bytes.size(), 4);
  std::unique_lock lock(mutex_);
  if (shared_room_.size() < padded) {
    lock.unlock();
    StagingPtr staging = take_writable(small_ring_, small_bytes, ring_size);
    const std::span<std::byte> memory = staging->memory();
    lock.lock();
    if (shared_) stream_.flush();
    shared_ = std::move(staging);
    shared_room_ = memory;
  }
  context_.probe();
  std::memcpy(shared_room_.data(), bytes.data(), bytes.size());
  const std::uint64_t offset = small_bytes - shared_room_.size();
  shared_room_ = shared_room_.subspan(padded);
  stream_.copy(shared_->handle(), offset, buffer.handle(), 0, padded);
}

void Transfers::upload(const Buffer& buffer, std::span<const std::byte> bytes) {
  if (bytes.size() <= small_bytes) return upload_small(buffer, bytes);
  // This thread submits each piece while the others start to fill the next.
  std::function<void()> submit;
  for (std::uint64_t done = 0; done < bytes.size(); done += piece_bytes) {
    const std::uint64_t size = std::min(piece_bytes, bytes.size() - done);
    // A piece that waits for its submit holds one of the ring's buffers.
    const StagingPtr staging = take_writable(large_ring_, piece_bytes, submit ? ring_size - 1 : ring_size);
    parallel_copy_while(staging->memory().data(), bytes.data() + done, size, submit);
    submit = [this, &buffer, staging, done, size] {
      const std::scoped_lock lock(mutex_);
      staging->unmap();
      stream_.copy(staging->handle(), 0, buffer.handle(), done, round_up(size, 4));
      stream_.flush();
      staging->request_map();
      large_ring_.push_back(staging);
    };
  }
  submit();
}

Transfers::StagingPtr Transfers::start_read(std::uint64_t bytes, const std::function<void(const Staging&)>& fill) {
  const std::uint64_t size = bytes <= small_bytes ? small_bytes : piece_bytes;
  StagingPtr staging;
  if (const auto found = std::ranges::find(readable_, size, &Staging::bytes); found != readable_.end()) {
    staging = std::move(*found);
    readable_.erase(found);
  } else {
    staging = std::make_shared<Staging>(context_, size, WGPUMapMode_Read);
  }
  fill(*staging);
  stream_.flush();
  staging->request_map();
  return staging;
}

Transfers::StagingPtr Transfers::start_read(WGPUBuffer buffer, std::uint64_t offset, std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  return start_read(bytes, [&](const Staging& to) { stream_.copy(buffer, offset, to.handle(), 0, bytes); });
}

void Transfers::finish_read(const StagingPtr& staging, std::uint64_t skip, std::span<std::byte> bytes, Caches caches) {
  parallel_copy(bytes.data(), staging->memory().data() + skip, bytes.size(), caches);
  const std::scoped_lock lock(mutex_);
  staging->unmap();
  if (readable_.size() == max_readable) readable_.erase(readable_.begin());
  readable_.push_back(staging);
}

std::function<void(std::span<std::byte>)> Transfers::download_from(std::uint64_t bytes,
                                                                   const std::function<void(const Buffer&)>& kernel) {
  if (!context_.capabilities().mappable_storage || bytes > most_direct_bytes) return {};
  const StagingPtr staging = start_read(bytes, [&](const Staging& to) { kernel(Buffer(to.handle(), to.id(), bytes)); });
  return [this, staging](std::span<std::byte> out) { finish_read(staging, 0, out, Caches::use); };
}

std::function<void(std::span<std::byte>)> Transfers::start_download(WGPUBuffer buffer, std::uint64_t offset,
                                                                    std::uint64_t bytes) {
  std::vector<StagingPtr> pieces;
  for (std::uint64_t done = 0; done < bytes; done += piece_bytes)
    pieces.push_back(start_read(buffer, offset + done, round_up(std::min(piece_bytes, bytes - done), 4)));
  return [this, pieces](std::span<std::byte> out) {
    // It is one of a stream of results, which together are larger than any cache.
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      const std::span<std::byte> rest = out.subspan(i * piece_bytes);
      finish_read(pieces[i], 0, rest.first(std::min<std::uint64_t>(piece_bytes, rest.size())), Caches::bypass);
    }
  };
}

void Transfers::download(WGPUBuffer buffer, std::uint64_t offset, std::span<std::byte> bytes) {
  // Copies move whole words.
  std::uint64_t skip = offset % 4;
  std::uint64_t next = offset - skip;
  const std::uint64_t end = round_up(offset + bytes.size(), 4);
  std::deque<StagingPtr> coming;
  while (!bytes.empty()) {
    for (; next < end && coming.size() < ring_size; next += piece_bytes)
      coming.push_back(start_read(buffer, next, std::min(piece_bytes, end - next)));
    const std::uint64_t size = std::min<std::uint64_t>(piece_bytes - skip, bytes.size());
    finish_read(coming.front(), skip, bytes.first(size), caches_for(end - offset));
    coming.pop_front();
    bytes = bytes.subspan(size);
    skip = 0;
  }
}

}  // namespace wgx::webgpu
