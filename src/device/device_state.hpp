// What a Device points to. It outlasts each opening.
#pragma once

#include "core/fork_mutex.hpp"
#include "device/journal.hpp"
#include "device/open.hpp"
#include "gpu/kernels/tuning_cache.hpp"
#include "gpu/runtime/adapter.hpp"

namespace wgx {

struct detail::DeviceState {
  // With `adopted`, the options do not choose the adapter.
  explicit DeviceState(DeviceOptions checked, std::unique_ptr<const webgpu::Adapter> adopted = {});

  // The last opening, or null.
  BackendPtr current() {
    const std::scoped_lock lock(mutex);
    return backend;
  }

  const DeviceOptions options;
  const std::unique_ptr<const webgpu::Adapter> adopted;
  const webgpu::Adapter* const adapter;  // Null for the CPU back end.
  const DeviceInfo info;
  Journal journal;
  gpu::TuningCache tuning;

  ForkMutex mutex;
  BackendPtr backend;
  // See shader_device().
  std::optional<Device> borrowed;
};

inline detail::DeviceState& state_of(const Device& device) { return *detail::Access::state(device); }

// Whether it is the CPU because "auto" found no GPU.
bool stands_in_for_gpu(const Device& device);

}  // namespace wgx
