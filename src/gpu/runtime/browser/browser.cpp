// The browser's WebGPU. A call that waits gives the thread back to the page meanwhile, through JSPI.
#include <algorithm>
#include <list>
#include <map>

#include "gpu/runtime/adapter.hpp"
#include "gpu/runtime/browser/objects.hpp"
#include "gpu/runtime/complaints.hpp"

namespace wgx::webgpu::browser {
namespace {

// Those that wgx reads or asks for.
void for_each_limit(auto& limits, auto visit) {
#define WGX_LIMIT(name) visit(#name, limits.name);
  WGX_LIMIT(maxTextureDimension2D)
  WGX_LIMIT(maxBindGroups)
  WGX_LIMIT(maxDynamicUniformBuffersPerPipelineLayout)
  WGX_LIMIT(maxSampledTexturesPerShaderStage)
  WGX_LIMIT(maxStorageBuffersPerShaderStage)
  WGX_LIMIT(maxStorageTexturesPerShaderStage)
  WGX_LIMIT(maxUniformBuffersPerShaderStage)
  WGX_LIMIT(maxUniformBufferBindingSize)
  WGX_LIMIT(maxStorageBufferBindingSize)
  WGX_LIMIT(minUniformBufferOffsetAlignment)
  WGX_LIMIT(minStorageBufferOffsetAlignment)
  WGX_LIMIT(maxBufferSize)
  WGX_LIMIT(maxComputeWorkgroupStorageSize)
  WGX_LIMIT(maxComputeInvocationsPerWorkgroup)
  WGX_LIMIT(maxComputeWorkgroupSizeX)
  WGX_LIMIT(maxComputeWorkgroupSizeY)
  WGX_LIMIT(maxComputeWorkgroupSizeZ)
  WGX_LIMIT(maxComputeWorkgroupsPerDimension)
#undef WGX_LIMIT
}

val feature_name(WGPUFeatureName feature) {
  switch (feature) {
    case WGPUFeatureName_TimestampQuery: return val("timestamp-query");
    case WGPUFeatureName_ShaderF16: return val("shader-f16");
    case WGPUFeatureName_Float32Filterable: return val("float32-filterable");
    case WGPUFeatureName_Subgroups: return val("subgroups");
    default: return val("");
  }
}

struct Hardware final : Object {
  explicit Hardware(const val& adapter)
      : Object(adapter),
        vendor(fact("vendor")),
        architecture(fact("architecture")),
        name(fact("description").empty() ? vendor + " " + architecture : fact("description")) {}

  // A browser may keep any of them to itself.
  [[nodiscard]] std::string fact(const char* key) const { return js["info"][key].as<std::string>(); }

  std::string vendor;
  std::string architecture;
  std::string name;
};

struct Waiter {
  std::shared_ptr<void> device;
  val outcome;
  std::function<void(bool)> answer;
};

std::list<Waiter>& waiters() {
  static auto* const all = new std::list<Waiter>;
  return *all;
}

class Browser final : public Api {
 public:
  Browser() {
    bind_objects(*this);
    AdapterGetInfo = [](WGPUAdapter adapter, WGPUAdapterInfo* info) {
      const auto& hardware = object_of<Hardware>(adapter);
      const bool is_software =
          hardware.js["info"]["isFallbackAdapter"].as<bool>() || hardware.architecture == "swiftshader";
      *info = {.vendor = to_wgpu(hardware.vendor),
               .device = to_wgpu(hardware.name),
               .description = to_wgpu(hardware.architecture),
               .backendType = WGPUBackendType_WebGPU,
               .adapterType = is_software ? WGPUAdapterType_CPU : WGPUAdapterType_Unknown};
      return WGPUStatus_Success;
    };
    AdapterInfoFreeMembers = [](WGPUAdapterInfo) {};
    AdapterGetLimits = [](WGPUAdapter adapter, WGPULimits* limits) {
      const val offered = object_of(adapter).js["limits"];
      for_each_limit(*limits,
                     [&]<class T>(const char* name, T& limit) { limit = static_cast<T>(offered[name].as<double>()); });
      return WGPUStatus_Success;
    };
    AdapterHasFeature = [](WGPUAdapter adapter, WGPUFeatureName feature) -> WGPUBool {
      return object_of(adapter).js["features"].call<bool>("has", feature_name(feature));
    };
    // Its owner goes, though answers may still be due.
    DeviceRelease = [](WGPUDevice device) {
      object_of<Device>(device).on_loss = {};
      object_of(device).js.call<void>("destroy");
      release(device);
    };
  }

  [[nodiscard]] std::string_view name() const override { return "browser"; }

  std::vector<WGPUAdapter> find_adapters() override {
    const val adapter = script().call<val>("adapter").await();
    if (!adapter.as<bool>()) return {};
    return {handle_of<WGPUAdapter>(new Hardware(adapter))};
  }

  void add_features(WGPUAdapter /*adapter*/, Capabilities& has) const override {
    has.bounds_loops = true;
    if (!has.is_baseline) has.subgroups = has.take(WGPUFeatureName_Subgroups, "subgroups");
  }

  void request_device(WGPUAdapter /*adapter*/, WGPUDeviceDescriptor descriptor, BlobCache* /*cache*/,
                      WGPURequestDeviceCallbackInfo answer) const override {
    val limits = val::object();
    for_each_limit(*descriptor.requiredLimits,
                   [&](const char* name, auto limit) { limits.set(name, static_cast<double>(limit)); });
    val features = val::array();
    for (std::size_t i = 0; i < descriptor.requiredFeatureCount; ++i)
      features.set(i, feature_name(descriptor.requiredFeatures[i]));
    const val opened =
        script().call<val>("open", record({{"requiredLimits", limits}, {"requiredFeatures", features}})).await();
    if (opened.isString())
      return answer.callback(WGPURequestDeviceStatus_Error, nullptr, to_wgpu(opened.as<std::string>()),
                             answer.userdata1, answer.userdata2);
    auto* device = new Device(opened);
    device->on_loss = descriptor.deviceLostCallbackInfo;
    device->on_error = descriptor.uncapturedErrorCallbackInfo;
    answer.callback(WGPURequestDeviceStatus_Success, handle_of<WGPUDevice>(device), {}, answer.userdata1,
                    answer.userdata2);
  }

  void poll(WGPUDevice /*device*/) const override {
    std::erase_if(waiters(), [](const Waiter& waiter) {
      const val is_kept = waiter.outcome["isKept"];
      if (is_kept.isUndefined()) return false;
      auto* handle = static_cast<WGPUDevice>(waiter.device.get());
      const auto& device = object_of<Device>(handle);
      const val fault = device.js["fault"];
      if (const WGPUDeviceLostCallbackInfo& tell = device.on_loss; tell.callback != nullptr && !fault.isUndefined())
        tell.callback(&handle, WGPUDeviceLostReason_Unknown, to_wgpu(fault.as<std::string>()), tell.userdata1,
                      tell.userdata2);
      waiter.answer(is_kept.as<bool>() && fault.isUndefined());
      return true;
    });
  }

  void yield() const override { script().call<val>("wait").await(); }

  [[nodiscard]] WGPUShaderModule create_module(WGPUDevice device, const Capabilities& capabilities,
                                               std::string_view source, Trust trust) const override {
    const std::string code = tint_source(source, capabilities, trust);
    return handle_of<WGPUShaderModule>(
        new Object(checked_call(device, "createShaderModule", record({{"code", val(code)}}))));
  }

  [[nodiscard]] Complaint complaint(std::string_view error) const override { return tint_complaint(error); }

  [[nodiscard]] double tick_seconds(WGPUQueue /*queue*/) const override { return 1e-9; }
};

}  // namespace

void answer_later(const Part& part, const val& promise, std::function<void(bool)> answer) {
  waiters().push_back(
      {part.device, script().call<val>("watch", object_of(part.device.get()).js, promise), std::move(answer)});
}

}  // namespace wgx::webgpu::browser

wgx::webgpu::Api& wgx::webgpu::linked_runtime() {
  static auto* const api = new browser::Browser;
  return *api;
}
