// An open WGPUDevice, with its errors turned into exceptions.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>

#include "gpu/runtime/adapter.hpp"
#include "gpu/runtime/blob_cache.hpp"

namespace wgx::webgpu {

class Context {
 public:
  // Compiled pipelines may be kept under `cache_dir`, unless that is "".
  Context(const Adapter& adapter, Capabilities capabilities, const std::string& cache_dir = "");
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() = default;

  [[nodiscard]] const Api& api() const { return api_; }
  template <class Raw>
  [[nodiscard]] Handle<Raw> own(Raw object) const {
    return webgpu::own(api_, object);
  }
  [[nodiscard]] WGPUDevice device() const { return device_.get(); }
  [[nodiscard]] WGPUQueue queue() const { return queue_.get(); }
  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }

  [[nodiscard]] DeviceStatus status() const { return is_forked ? DeviceStatus::lost : status_.load(); }
  // Raises DeviceLostError unless it is open.
  void require_open() const;
  // From now on require_open() raises, and gives the first reason.
  void end(DeviceStatus status, std::string_view reason);

  // Runs `work`, and gives the first error that WebGPU reported meanwhile, or "". Running out of memory raises.
  std::string attempt(const std::function<void()>& work);
  // The same, but any error raises.
  void check(std::string_view what, const std::function<void()>& work);

  BufferHandle create_buffer(std::uint64_t bytes, WGPUBufferUsage usage);
  // Raises OutOfMemoryError.
  [[noreturn]] void refuse_buffer(std::uint64_t bytes) const;
  // A name for a buffer that is never reused, as its address may be.
  std::uint64_t next_id() { return ++ids_; }

  // Says that the caller has the handle too, and so may destroy the device, which nothing announces.
  void share() { shared_ = true; }
  // As require_open(), but it asks a shared device whether it still works.
  void probe();

  // Runs the callbacks that are due.
  void poll();
  // Polls until `done`, or raises if the device ends first. Other threads go on using the device meanwhile.
  // A wait that is `stoppable` heeds StopScope and the wait hook.
  void wait_until(const std::function<bool()>& done, bool stoppable = true);

 private:
  void request_device(const Adapter& adapter);
  void note_error(WGPUErrorType type, WGPUStringView message);

  const Api& api_;
  Capabilities capabilities_;
  std::atomic<DeviceStatus> status_{DeviceStatus::open};
  bool adopted_;
  std::atomic<bool> shared_;
  // Errors belong to the device and not to a thread, so one attempt runs at a time.
  std::mutex attempt_mutex_;
  mutable std::mutex message_mutex_;
  std::string end_reason_;
  std::string error_;
  std::uint64_t ids_ = 0;
  std::optional<BlobCache> cache_;
  // Last, since releasing them can call back.
  DeviceHandle device_;
  QueueHandle queue_;
};

}  // namespace wgx::webgpu
