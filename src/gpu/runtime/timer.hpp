// Times dispatches with the GPU's own clock.
#pragma once

#include "backend/profile.hpp"
#include "gpu/runtime/transfers.hpp"

namespace wgx::webgpu {

class Timer {
 public:
  // Notes a dispatch that is about to be recorded, and gives where it is to write its times.
  // The caller of these two holds the device's mutex.
  WGPUPassTimestampWrites add(Context& context, const Pipeline& pipeline, std::uint64_t bytes);
  // Records the commands that make the times readable.
  void resolve(Stream& stream);

  // Waits for the times, after resolve(). The caller does not hold the mutex.
  Profile collect(const Context& context, Transfers& transfers) &&;

 private:
  struct Batch {
    std::shared_ptr<WGPUQuerySetImpl> queries;
    std::shared_ptr<WGPUBufferImpl> ticks;
    std::uint32_t launches = 0;
  };

  backend::Recorder recorder_;
  std::vector<Batch> batches_;  // None on a device without timestamps.
};

}  // namespace wgx::webgpu
