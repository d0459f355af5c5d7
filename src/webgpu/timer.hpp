// Times dispatches with the GPU's own clock.
#pragma once

#include "backend/profile.hpp"
#include "webgpu/transfers.hpp"

namespace wgx::webgpu {

class Timer {
 public:
  // Notes a dispatch that is about to be recorded, and tells it where to write its times.
  // The caller of these two holds the device's mutex.
  void add(Context& context, Stream::Dispatch& dispatch);
  // Records the commands that make the times readable.
  void resolve(Stream& stream);

  // Waits for the times, after resolve(). The caller does not hold the mutex.
  std::vector<KernelProfile> collect(const Context& context, Transfers& transfers);

 private:
  struct Batch {
    std::shared_ptr<WGPUQuerySetImpl> queries;  // Null on a device without timestamps.
    std::shared_ptr<WGPUBufferImpl> ticks;
    std::vector<std::shared_ptr<const Pipeline>> pipelines;
  };

  std::vector<Batch> batches_;
};

}  // namespace wgx::webgpu
