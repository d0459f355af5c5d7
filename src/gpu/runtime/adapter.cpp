#include "gpu/runtime/adapter.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "platform/library.hpp"

namespace wgx::webgpu {
namespace {

constexpr std::array<std::string_view, 4> kinds{"discrete", "integrated", "other", "software"};

Adapter describe(const Api& api, WGPUAdapter raw) {
  Adapter adapter{&api, own(api, raw)};
  WGPUAdapterInfo info{};
  api.AdapterGetInfo(raw, &info);
  adapter.info.name = from_wgpu(info.device);
  adapter.info.backend = "webgpu";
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
    default: std::tie(adapter.graphics_api, adapter.info.api) = std::pair(GraphicsApi::vulkan, "vulkan");
  }
  api.AdapterInfoFreeMembers(info);
  return adapter;
}

std::vector<Adapter> find_adapters(const Api& api) {
  // OpenGL would list each GPU a second time, and its compute shaders are too limited.
  WGPUInstanceExtras extras{.chain = {.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras)},
                            .backends = WGPUInstanceBackend_Primary,
                            .flags = WGPUInstanceFlag_DiscardHalLabels};
  const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
  const InstanceHandle instance = own(api, api.CreateInstance(&descriptor));
  if (!instance) return {};
  std::vector<WGPUAdapter> raw(api.InstanceEnumerateAdapters(instance.get(), nullptr, nullptr));
  if (!raw.empty()) api.InstanceEnumerateAdapters(instance.get(), nullptr, raw.data());

  if (!raw.empty()) watch_for_fork();

  std::vector<Adapter> found;
  std::ranges::transform(raw, std::back_inserter(found), [&](WGPUAdapter each) { return describe(api, each); });
  std::ranges::stable_sort(found, {},
                           [](const Adapter& adapter) { return std::ranges::find(kinds, adapter.info.kind); });
  for (std::size_t i = 0; i < found.size(); ++i) found[i].info.id = text("gpu:{}", i);
  return found;
}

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

const std::vector<Adapter>& adapters() {
  // Never destroyed: drivers unload at exit in no reliable order.
  static const auto* const found = new auto(find_adapters(wgpu_native()));
  return *found;
}

Adapter adopt(WGPUDevice device, WGPUAdapter adapter) {
  const Api& api = wgpu_native();
  Adapter result{.api = &api, .info = {.name = "the caller's device", .backend = "webgpu", .kind = "other"}};
  if (adapter != nullptr) {
    api.AdapterAddRef(adapter);
    result = describe(api, adapter);
  }
  result.info.id = "adopted";
  api.DeviceAddRef(device);
  result.adopted = own(api, device);
  return result;
}

const Adapter* best_adapter(const DeviceOptions& options) {
  const Adapter* best = nullptr;
  for (const Adapter& adapter : adapters()) {
    if (options.graphics_api != GraphicsApi::automatic && options.graphics_api != adapter.graphics_api) continue;
    if (options.power_preference == PowerPreference::low_power && adapter.info.kind == "integrated") return &adapter;
    if (best == nullptr) best = &adapter;
  }
  return best;
}

std::string explain_missing_gpu() {
  const std::string drivers =
      "Install the GPU's Vulkan driver: NVIDIA's comes with its graphics driver (a container needs "
      "NVIDIA_DRIVER_CAPABILITIES=all), and AMD's and Intel's are in mesa-vulkan-drivers.";
  if (!adapters().empty()) return "Only a software adapter was found. " + drivers;
  if (const char* loader = platform::vulkan_loader(); loader != nullptr && !platform::Library(loader))
    return text("The Vulkan loader, {}, is missing: install libvulkan1 or vulkan-loader. {}", loader, drivers);
  return "No graphics driver offers a device. " + drivers;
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

  // Asks for a feature if it is there.
  const auto take = [&](auto number, const char* name) {
    const auto feature = static_cast<WGPUFeatureName>(number);
    const WGPUBool has = adopted != nullptr ? api.DeviceHasFeature(adopted, feature)
                                            : api.AdapterHasFeature(adapter.handle.get(), feature);
    if (has == 0) return false;
    result.features.push_back(feature);
    result.info.features.emplace_back(name);
    return true;
  };
  if (options.baseline_limits.value_or(false)) {
    lower_to_baseline(limits);
  } else {
    result.mappable_storage = take(WGPUNativeFeature_MappablePrimaryBuffers, "mappable-primary-buffers");
    if (take(WGPUNativeFeature_Immediates, "immediates"))
      result.immediate_bytes = std::min(limits.maxImmediateSize, 256U);
    result.timestamps = take(WGPUFeatureName_TimestampQuery, "timestamp-query");
    const bool doubles = take(WGPUNativeFeature_ShaderF64, "shader-f64");
    result.longs = take(WGPUNativeFeature_ShaderInt64, "shader-int64") && doubles;
    // Vulkan lets a driver flush them, and lavapipe does.
    result.fuses = result.keeps_subnormals = adapter.info.driver.starts_with("NVIDIA");
    // These are for users' shaders.
    take(WGPUFeatureName_ShaderF16, "shader-f16");
    take(WGPUFeatureName_Float32Filterable, "float32-filterable");
    take(WGPUNativeFeature_Subgroup, "subgroups");
  }

  limits.maxImmediateSize = result.immediate_bytes;
  result.shader_limits = {
      {limits.maxComputeWorkgroupSizeX, limits.maxComputeWorkgroupSizeY, limits.maxComputeWorkgroupSizeZ},
      limits.maxUniformBuffersPerShaderStage,
      limits.maxTextureDimension2D};

  const auto capped = [](std::uint64_t limit, std::optional<std::uint64_t> cap) {
    return std::min(limit, cap.value_or(limit)) / 16 * 16;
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
