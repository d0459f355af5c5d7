// The half of a device that knows no kernel: memory, transfers, waiting and counters.
#pragma once

#include <functional>
#include <mutex>

#include "backend/tickets.hpp"
#include "wgx/device_info.hpp"
#include "wgx/profile.hpp"

namespace wgx::backend {

// Waits for a result and copies it out. It is called once, without the mutex.
using Readback = std::function<void(std::span<std::byte>)>;

class Runtime {
 public:
  Runtime() = default;
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  virtual ~Runtime() = default;

  // These only queue work. The caller holds `mutex`.

  // The contents are undefined.
  virtual std::shared_ptr<Storage> allocate(std::uint64_t bytes) = 0;
  // It takes no dispatch. The storage is not empty.
  virtual void fill_with_zeros(const Storage& storage) = 0;
  virtual std::unique_ptr<Report> new_report() = 0;

  // These may wait for the device. The caller does not hold `mutex`.

  // Fills new storage.
  virtual void upload(const Storage& storage, std::span<const std::byte> bytes) = 0;
  virtual void download(const Storage& storage, std::uint64_t offset, std::span<std::byte> bytes) = 0;
  // As download(), in two halves, so that the caller can queue other work meanwhile. The storage must stay as it is.
  virtual Readback start_download(const Storage& storage, std::uint64_t offset, std::uint64_t /*bytes*/) {
    return [this, &storage, offset](std::span<std::byte> out) { download(storage, offset, out); };
  }
  virtual void synchronize() = 0;
  // Waits if too much is queued, so that a loop that never reads cannot queue without bound.
  virtual void throttle() = 0;
  // Lets the device start on what has been queued. The caller holds the mutex.
  virtual void flush() {}
  // Called without the mutex, by one who is about to submit and then wait.
  virtual void await_turn() {}
  virtual void close() = 0;
  virtual void start_profile() = 0;
  virtual Profile stop_profile() = 0;
  virtual void reset_counters() = 0;
  [[nodiscard]] virtual Counters counters() = 0;

  [[nodiscard]] virtual DeviceStatus status() const = 0;
  // Raises DeviceLostError unless it is open.
  virtual void require_open() const = 0;
  [[nodiscard]] virtual std::uint64_t max_buffer_bytes() const = 0;
  // Null unless the device's memory is the host's.
  [[nodiscard]] virtual std::byte* host_memory(const Storage& /*storage*/) const { return nullptr; }

  // Guards the device's kernels and its pending tensors.
  std::mutex mutex;
};

}  // namespace wgx::backend
