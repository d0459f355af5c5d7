// The half of the WebGPU back end that knows no kernel: memory, transfers, launches and waiting.
#pragma once

#include "backend/runtime.hpp"
#include "gpu/runtime/budget.hpp"
#include "gpu/runtime/guard.hpp"
#include "gpu/runtime/timer.hpp"

namespace wgx::webgpu {

class Runtime final : public backend::Runtime {
 public:
  Runtime(const Adapter& adapter, const DeviceOptions& options);
  ~Runtime() override;

  std::shared_ptr<backend::Storage> allocate(std::uint64_t bytes) override;
  void fill_with_zeros(const backend::Storage& storage) override { clear(Binding::whole(storage)); }
  std::unique_ptr<backend::Report> new_report() override;
  void upload(const backend::Storage& storage, std::span<const std::byte> bytes) override;
  void download(const backend::Storage& storage, std::uint64_t offset, std::span<std::byte> bytes) override;
  backend::Readback start_download(const backend::Storage& storage, std::uint64_t offset, std::uint64_t bytes) override;
  void synchronize() override;
  // Gives what has been submitted to a software adapter a few seconds to end, and raises nothing.
  void await_before_exit();
  void throttle() override;
  void await_turn() override;
  void close() override;
  void start_profile() override;
  Profile stop_profile() override;
  void reset_counters() override;
  [[nodiscard]] Counters counters() override;
  [[nodiscard]] DeviceStatus status() const override { return context_->status(); }
  void require_open() const override { context_->require_open(); }
  [[nodiscard]] std::uint64_t max_buffer_bytes() const override { return limits().max_buffer_bytes; }

  // For kernels, which run under the mutex.
  [[nodiscard]] const DeviceLimits& limits() const { return context_->capabilities().info.limits; }
  [[nodiscard]] Context& context() { return *context_; }
  [[nodiscard]] const std::shared_ptr<Memory>& memory() { return memory_; }
  [[nodiscard]] Pipelines& pipelines() { return pipelines_; }
  void dispatch(Stream::Dispatch dispatch);
  void dispatch(Stream::Launch launch);
  void flush() override { stream_.flush(); }
  // The caller's own buffer as storage for a tensor. Raises if it cannot be that.
  std::shared_ptr<backend::Storage> wrap(WGPUBuffer buffer, DType dtype, const Shape& shape);
  // Notes that the caller has its handle.
  void share(const std::shared_ptr<backend::Storage>& storage);
  // A kernel's own, which starts as zeros and is no part of the pool.
  std::unique_ptr<Buffer> new_state(std::uint64_t bytes);
  void clear(const Binding& range) { stream_.clear(range); }
  // See Transfers::download_from.
  backend::Readback write_to_host(std::uint64_t bytes, const std::function<void(const Buffer&)>& kernel);

  // While one is set, it is told of each buffer that is allocated and each of our own kernels that is launched.
  struct Observer {
    virtual ~Observer() = default;
    virtual void allocated(const backend::Storage& storage) = 0;
    virtual void dispatched(const Stream::Dispatch& dispatch) = 0;
  };
  Observer* observer = nullptr;

 private:
  // For a profile, with either kind of dispatch.
  template <class Work>
  void time(Work& work);

  std::shared_ptr<Context> context_;
  std::shared_ptr<Memory> memory_;
  Budget budget_;
  std::unique_ptr<Guard> guard_;  // Null, but in tests.
  Pipelines pipelines_;
  Stream stream_;
  Transfers transfers_;
  std::optional<Timer> timer_;
  std::map<WGPUBuffer, std::weak_ptr<backend::Storage>> shared_;
  std::uint64_t reports_ = 0;
  std::atomic<std::uint64_t> uploaded_{0};
  std::atomic<std::uint64_t> downloaded_{0};
};

}  // namespace wgx::webgpu
