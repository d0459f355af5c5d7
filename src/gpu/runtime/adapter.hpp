// Finding GPUs, and deciding what to ask of one.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "gpu/runtime/handle.hpp"
#include "wgx/device_info.hpp"

namespace wgx::webgpu {

struct Adapter {
  const Api* api = nullptr;
  AdapterHandle handle;
  DeviceInfo info;  // Without limits and features, which depend on the options.
  GraphicsApi graphics_api = GraphicsApi::automatic;
  // A device that the caller has opened, which is used in place of a new one. `handle` may then be null.
  DeviceHandle adopted{};

  [[nodiscard]] bool is_software() const { return info.kind == "software"; }
};

// Discrete GPUs, integrated ones, others, then software. They are looked for once.
const std::vector<Adapter>& adapters();

// Takes a reference to each. `adapter` may be null.
Adapter adopt(WGPUDevice device, WGPUAdapter adapter);

// The best that the options allow, or null.
const Adapter* best_adapter(const DeviceOptions& options);

// Why there is no hardware adapter, and what to install.
std::string explain_missing_gpu();

// Beside those of DeviceLimits.
struct ShaderLimits {
  std::array<std::uint32_t, 3> workgroup_size{};
  std::uint32_t uniforms = 0;
  std::uint32_t texture_side = 0;
};

// What a device is opened with.
struct Capabilities {
  WGPULimits limits{};
  ShaderLimits shader_limits{};
  std::uint32_t immediate_bytes = 0;
  // Whether the driver makes an access outside a buffer harmless by itself, as Vulkan's must.
  bool robust_buffers = false;
  bool timestamps = false;
  // Whether shaders have f64 and u64, and whether that f64 is known to keep subnormal numbers.
  bool longs = false;
  bool keeps_subnormals = false;
  // Whether fma of f32 is known to round once.
  bool fuses = false;
  // Whether kernels can write to buffers that the host maps.
  bool mappable_storage = false;
  std::vector<WGPUFeatureName> features{};
  DeviceInfo info;  // With the limits that wgx keeps to, which the options may lower.
};

Capabilities capabilities(const Adapter& adapter, const DeviceOptions& options);

}  // namespace wgx::webgpu
