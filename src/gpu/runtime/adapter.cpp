#include "gpu/runtime/adapter.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/numbers.hpp"

namespace wgx::webgpu {
namespace {

constexpr std::uint32_t nvidia = 0x10de;
// Positions in a buffer have 32 bits.
constexpr std::uint64_t most_buffer_bytes = std::min<std::uint64_t>(0xffe00000, most_host_bytes);

void lower_to_baseline(WGPULimits& limits) {
  const auto lower = []<class T>(T& limit, std::uint64_t to) { limit = std::min(limit, static_cast<T>(to)); };
  lower(limits.maxBufferSize, 256U << 20U);
  lower(limits.maxStorageBufferBindingSize, 128U << 20U);
  lower(limits.maxUniformBufferBindingSize, 64U << 10U);
  lower(limits.maxStorageBuffersPerShaderStage, 8);
  lower(limits.maxUniformBuffersPerShaderStage, 12);
  lower(limits.maxStorageTexturesPerShaderStage, 4);
  lower(limits.maxTextureDimension2D, 8192);
  lower(limits.maxBindGroups, 4);
  lower(limits.maxComputeWorkgroupStorageSize, 16U << 10U);
  lower(limits.maxComputeInvocationsPerWorkgroup, 256);
  lower(limits.maxComputeWorkgroupSizeX, 256);
  lower(limits.maxComputeWorkgroupSizeY, 256);
  lower(limits.maxComputeWorkgroupSizeZ, 64);
  lower(limits.maxComputeWorkgroupsPerDimension, 65535);
  limits.minStorageBufferOffsetAlignment = 256;
  limits.minUniformBufferOffsetAlignment = 256;
}

}  // namespace

Adapter describe(const Api& api, WGPUAdapter raw) {
  Adapter adapter{&api, own(api, raw)};
  WGPUAdapterInfo info{};
  api.AdapterGetInfo(raw, &info);
  adapter.info.name = from_wgpu(info.device);
  adapter.info.backend = "webgpu";
  adapter.info.runtime = api.name();
  adapter.model = {info.vendorID, info.deviceID};
  adapter.info.driver = text("{} {}", from_wgpu(info.vendor), from_wgpu(info.description));
  switch (info.adapterType) {
    case WGPUAdapterType_DiscreteGPU: adapter.info.kind = "discrete"; break;
    case WGPUAdapterType_IntegratedGPU: adapter.info.kind = "integrated"; break;
    case WGPUAdapterType_CPU: adapter.info.kind = "software"; break;
    default: adapter.info.kind = "other";
  }
  switch (info.backendType) {
    case WGPUBackendType_Metal:
      std::tie(adapter.graphics_api, adapter.info.api) = std::pair(GraphicsApi::metal, "metal");
      break;
    case WGPUBackendType_D3D12:
      std::tie(adapter.graphics_api, adapter.info.api) = std::pair(GraphicsApi::d3d12, "d3d12");
      break;
    case WGPUBackendType_WebGPU: adapter.info.api = "webgpu"; break;
    default: std::tie(adapter.graphics_api, adapter.info.api) = std::pair(GraphicsApi::vulkan, "vulkan");
  }
  api.AdapterInfoFreeMembers(info);
  return adapter;
}

Adapter adopt(WGPUDevice device, WGPUAdapter adapter) {
  const Api& api = linked_runtime();
  Adapter result{.api = &api,
                 .info = {.name = "the caller's device", .backend = "webgpu", .kind = "other", .runtime = "wgpu"}};
  if (adapter != nullptr) {
    api.AdapterAddRef(adapter);
    result = describe(api, adapter);
  }
  result.info.id = "adopted";
  api.DeviceAddRef(device);
  result.adopted = own(api, device);
  return result;
}

bool Capabilities::take(std::uint32_t feature, const char* name) {
  if (!offers(static_cast<WGPUFeatureName>(feature))) return false;
  features.push_back(static_cast<WGPUFeatureName>(feature));
  info.features.emplace_back(name);
  return true;
}

Capabilities capabilities(const Adapter& adapter, const DeviceOptions& options) {
  const Api& api = *adapter.api;
  Capabilities result{.robust_buffers = adapter.graphics_api == GraphicsApi::vulkan, .info = adapter.info};
  WGPULimits& limits = result.limits;
  WGPUDevice adopted = adapter.adopted.get();
  if (adopted != nullptr) {
    api.DeviceGetLimits(adopted, &limits);
  } else {
    api.AdapterGetLimits(adapter.handle.get(), &limits);
  }

  result.offers = [&api, adopted, handle = adapter.handle.get()](WGPUFeatureName feature) {
    return (adopted != nullptr ? api.DeviceHasFeature(adopted, feature) : api.AdapterHasFeature(handle, feature)) != 0;
  };
  result.is_baseline = options.baseline_limits.value_or(false);
  if (result.is_baseline) {
    lower_to_baseline(limits);
  } else {
    result.timestamps = result.take(WGPUFeatureName_TimestampQuery, "timestamp-query");
    // Vulkan lets a driver flush them, and round twice, and lavapipe does both.
    result.is_ieee = adapter.model[0] == nvidia;
    // These are for users' shaders.
    result.take(WGPUFeatureName_ShaderF16, "shader-f16");
    result.take(WGPUFeatureName_Float32Filterable, "float32-filterable");
  }
  api.add_features(adapter.handle.get(), result);
  result.info.has_matrix_units = result.matrices.side > 0;
  result.info.has_native_float64 = result.longs;

  limits.maxImmediateSize = result.immediate_bytes;
  result.shader_limits = {
      {limits.maxComputeWorkgroupSizeX, limits.maxComputeWorkgroupSizeY, limits.maxComputeWorkgroupSizeZ},
      limits.maxUniformBuffersPerShaderStage,
      limits.maxTextureDimension2D};

  const auto capped = [](std::uint64_t limit, std::optional<std::uint64_t> cap) {
    return std::min({limit, cap.value_or(limit), most_buffer_bytes}) / 16 * 16;
  };
  result.info.limits = {.max_buffer_bytes = capped(limits.maxBufferSize, options.max_buffer_bytes),
                        .max_binding_bytes = capped(limits.maxStorageBufferBindingSize, options.max_binding_bytes),
                        .max_storage_buffers = limits.maxStorageBuffersPerShaderStage,
                        .max_workgroup_bytes = limits.maxComputeWorkgroupStorageSize,
                        .max_workgroup_threads = limits.maxComputeInvocationsPerWorkgroup,
                        .max_workgroups_per_axis = limits.maxComputeWorkgroupsPerDimension};
  return result;
}

}  // namespace wgx::webgpu
