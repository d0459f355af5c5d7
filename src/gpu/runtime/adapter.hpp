// A GPU, and what to ask of it.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "gpu/runtime/handle.hpp"
#include "wgx/device_info.hpp"

namespace wgx::webgpu {

struct Adapter {
  const Api* api = nullptr;
  std::shared_ptr<WGPUAdapterImpl> handle;
  DeviceInfo info;  // Without limits and features, which depend on the options.
  GraphicsApi graphics_api = GraphicsApi::automatic;
  // Its vendor's number and its own, and how many others of that model come first.
  std::array<std::uint32_t, 2> model{};
  std::ptrdiff_t namesakes_before = 0;
  // A device that the caller has opened, which is used in place of a new one. `handle` may then be null.
  std::shared_ptr<WGPUDeviceImpl> adopted{};

  [[nodiscard]] bool is_software() const { return info.kind == "software"; }
};

// An adapter of unknown kind, such as that of a device that was adopted without it, gets the guards for Mesa's too.
inline bool may_be_software(const DeviceInfo& info) { return info.kind == "software" || info.kind == "other"; }

// It takes the caller's reference.
Adapter describe(const Api& api, WGPUAdapter raw);

// Takes a reference to each. `adapter` may be null.
Adapter adopt(WGPUDevice device, WGPUAdapter adapter);

// Square matrices of float16 that a subgroup multiplies together, with float32 sums.
struct MatrixUnits {
  int side = 0;  // 0 where there are none.
  // Of a subgroup.
  int fewest_threads = 0;
  int most_threads = 0;
};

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
  bool is_baseline = false;
  bool timestamps = false;
  bool subgroups = false;
  // Whether even our own loops get a counter, unless they plainly count up to a bound.
  bool bounds_loops = false;
  // Whether two bindings that are written may be the same memory, which WebGPU forbids.
  bool aliases_writes = false;
  MatrixUnits matrices{};
  // Whether shaders have f64 and u64.
  bool longs = false;
  // Whether fma, exp2 and conversions of float16 are known to round, and to treat infinities and NaN, as IEEE does, and
  // f64 to keep subnormal numbers.
  bool is_ieee = false;
  // Whether kernels can write to buffers that the host maps.
  bool mappable_storage = false;
  std::vector<WGPUFeatureName> features{};
  DeviceInfo info;  // With the limits that wgx keeps to, which the options may lower.
  std::function<bool(WGPUFeatureName)> offers{};

  [[nodiscard]] bool is_software() const { return info.kind == "software"; }
  // Asks for a feature if it is there.
  bool take(std::uint32_t feature, const char* name);
};

Capabilities capabilities(const Adapter& adapter, const DeviceOptions& options);

}  // namespace wgx::webgpu
