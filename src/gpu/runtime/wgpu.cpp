// wgpu-native.
#include <wgpu.h>

#include "gpu/runtime/adapter.hpp"
#include "gpu/runtime/complaints.hpp"

namespace wgx::webgpu {
namespace {

#define WGX_OWN_FUNCTIONS(X) \
  X(DeviceCreateShaderModuleTrusted) X(DevicePoll) X(InstanceEnumerateAdapters) X(QueueGetTimestampPeriod)

// NOLINTBEGIN(*-macro-parentheses)
class Wgpu final : public Api {
 public:
  Wgpu() : library_(nullptr) {
#define WGX_WEBGPU(name) name = &wgpu##name;
#include "gpu/runtime/api.def"
    WGX_OWN_FUNCTIONS(WGX_WEBGPU)
#undef WGX_WEBGPU
  }

  Wgpu(platform::Library library, const std::string& path) : library_(std::move(library)) {
    load(library_, path);
#define WGX_LOAD(name) name = reinterpret_cast<decltype(name)>(symbol(library_, path, "wgpu" #name));
    WGX_OWN_FUNCTIONS(WGX_LOAD)
#undef WGX_LOAD
  }

  [[nodiscard]] std::string_view name() const override { return "wgpu"; }

  std::vector<WGPUAdapter> find_adapters() override {
    // OpenGL would list each GPU a second time, and its compute shaders are too limited.
    WGPUInstanceExtras extras{.chain = {.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras)},
                              .backends = WGPUInstanceBackend_Primary,
                              .flags = WGPUInstanceFlag_DiscardHalLabels};
    const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
    const InstanceHandle instance = own(*this, CreateInstance(&descriptor));
    if (!instance) return {};
    std::vector<WGPUAdapter> found(InstanceEnumerateAdapters(instance.get(), nullptr, nullptr));
    if (!found.empty()) InstanceEnumerateAdapters(instance.get(), nullptr, found.data());
    return found;
  }

  void add_features(WGPUAdapter /*adapter*/, Capabilities& has) const override {
    has.aliases_writes = true;
    if (has.is_baseline) return;
    has.mappable_storage = has.take(WGPUNativeFeature_MappablePrimaryBuffers, "mappable-primary-buffers");
    if (has.take(WGPUNativeFeature_Immediates, "immediates"))
      has.immediate_bytes = std::min(has.limits.maxImmediateSize, 256U);
    const bool doubles = has.take(WGPUNativeFeature_ShaderF64, "shader-f64");
    has.longs = has.take(WGPUNativeFeature_ShaderInt64, "shader-int64") && doubles;
    has.subgroups = has.take(WGPUNativeFeature_Subgroup, "subgroups");
  }

  void request_device(WGPUAdapter adapter, WGPUDeviceDescriptor descriptor, BlobCache* /*cache*/,
                      WGPURequestDeviceCallbackInfo answer) const override {
    AdapterRequestDevice(adapter, &descriptor, answer);
  }

  void poll(WGPUDevice device) const override { DevicePoll(device, 0, nullptr); }

  [[nodiscard]] WGPUShaderModule create_module(WGPUDevice device, const Capabilities& capabilities,
                                               std::string_view source, Trust trust) const override {
    WGPUShaderSourceWGSL wgsl{.chain = {.sType = WGPUSType_ShaderSourceWGSL}, .code = to_wgpu(source)};
    const WGPUShaderModuleDescriptor descriptor{.nextInChain = &wgsl.chain};
    if (trust != Trust::own) return DeviceCreateShaderModule(device, &descriptor);
    // Our loops end, and our indices stay inside their arrays, but for loads past the end of a buffer that nothing
    // uses.
    return DeviceCreateShaderModuleTrusted(
        device, &descriptor,
        capabilities.robust_buffers ? WGPUShaderRuntimeChecks_None : WGPUShaderRuntimeChecks_BoundsChecks);
  }

  [[nodiscard]] Complaint complaint(std::string_view error) const override { return naga_complaint(error); }
  [[nodiscard]] double tick_seconds(WGPUQueue queue) const override { return 1e-9 * QueueGetTimestampPeriod(queue); }

 private:
#define WGX_DECLARE(name) decltype(&wgpu##name) name = nullptr;
  WGX_OWN_FUNCTIONS(WGX_DECLARE)
#undef WGX_DECLARE
  platform::Library library_;
};
// NOLINTEND(*-macro-parentheses)

}  // namespace

Api& linked_runtime() {
  static auto* const api = new Wgpu;
  return *api;
}

Api& new_wgpu(platform::Library library, const std::string& path) { return *new Wgpu(std::move(library), path); }

}  // namespace wgx::webgpu
