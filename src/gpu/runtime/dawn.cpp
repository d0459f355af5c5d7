// Dawn. Its library comes with no headers, so what wgx uses beyond the standard is declared here.
#include <algorithm>
#include <map>
#include <utility>

#include "core/fail.hpp"
#include "gpu/runtime/adapter.hpp"
#include "gpu/runtime/blob_cache.hpp"
#include "gpu/runtime/complaints.hpp"

namespace wgx::webgpu {
namespace {

constexpr WGPUChainedStruct chain_of(std::uint32_t type) { return {nullptr, static_cast<WGPUSType>(type)}; }

constexpr std::uint32_t implicit_synchronization = 0x50004;
constexpr std::uint32_t buffer_map_extended_usages = 0x50013;
constexpr std::uint32_t subgroup_matrices = 0x50034;

// A toggle holds for the whole device. Users' shaders are rewritten to zero their workgroup memory and to divide by 0
// as WGSL says. Robustness stays on: without it, a load past the end of a buffer could end the device.
constexpr std::array enabled{"allow_unsafe_apis",
                             "vulkan_enable_f16_on_nvidia",
                             "use_vulkan_memory_model",
                             "disable_workgroup_init",
                             "disable_polyfills_on_integer_div_and_mod",
                             "enable_integer_range_analysis_in_robustness"};
constexpr std::array disabled{"timestamp_quantization"};

struct Toggles {
  WGPUChainedStruct chain = chain_of(0x5000A);
  std::size_t enabled_count = enabled.size();
  const char* const* enabled_names = enabled.data();
  std::size_t disabled_count = disabled.size();
  const char* const* disabled_names = disabled.data();
};

template <class Result, class Byte>
struct CacheCallback {
  WGPUChainedStruct* next = nullptr;
  Result (*function)(std::size_t, const std::byte*, std::size_t, Byte*, void*, void*) = nullptr;
  void* first = nullptr;
  void* second = nullptr;
};

struct CacheDescriptor {
  WGPUChainedStruct chain = chain_of(0x50007);
  WGPUStringView isolation_key{};
  CacheCallback<std::size_t, std::byte> load;
  CacheCallback<void, const std::byte> store;
};

struct MatrixKinds {
  enum class Type : std::uint32_t { f32 = 1, f16 = 2 };  // NOLINT(performance-enum-size)
  struct Kind {
    Type factors, sums;
    std::uint32_t m, n, k;
  };

  WGPUChainedStruct chain = chain_of(0x5003B);
  std::size_t count = 0;
  const Kind* kinds = nullptr;
};

// It is first asked with no room, for the size.
std::size_t load_blob(std::size_t key_size, const std::byte* key, std::size_t room, std::byte* to, void* cache, void*) {
  const std::vector<std::byte> blob = static_cast<BlobCache*>(cache)->load({key, key_size});
  if (room == blob.size()) std::ranges::copy(blob, to);
  return blob.size();
}

void store_blob(std::size_t key_size, const std::byte* key, std::size_t size, const std::byte* blob, void* cache,
                void*) {
  static_cast<BlobCache*>(cache)->store({key, key_size}, {blob, size});
}

// A browser shows them in its console. Tests fail on these words.
void log_warnings(WGPUCompilationInfoRequestStatus, const WGPUCompilationInfo* info, void*, void*) {
  for (std::size_t i = 0; info != nullptr && i < info->messageCount; ++i) {
    if (const WGPUCompilationMessage& each = info->messages[i]; each.type == WGPUCompilationMessageType_Warning)
      log_message(LogLevel::warning,
                  text("Tint warns of one of wgx's kernels, at line {}: {}", each.lineNum, from_wgpu(each.message)));
  }
}

class Dawn final : public Api {
 public:
  Dawn(platform::Library library, const std::string& path) : library_(std::move(library)) {
    load(library_, path);
    const auto find = [&]<class Function>(Function& function, const char* name) {
      function = reinterpret_cast<Function>(symbol(library_, path, name));
    };
    find(request_adapter_, "wgpuInstanceRequestAdapter");
    find(process_events_, "wgpuInstanceProcessEvents");
    find(compilation_info_, "wgpuShaderModuleGetCompilationInfo");
    find(free_kinds_, "wgpuAdapterPropertiesSubgroupMatrixConfigsFreeMembers");
    // Dawn does not give its version. This is the newest of its functions, and older ones lay the structs out
    // otherwise.
    symbol(library_, path, "wgpuDeviceCreateErrorComputePipeline");
  }

  [[nodiscard]] std::string_view name() const override { return "dawn"; }

  // It has no list of them, but a best one for each purpose.
  std::vector<WGPUAdapter> find_adapters() override {
    Toggles toggles;
    const WGPUInstanceDescriptor descriptor{.nextInChain = &toggles.chain};
    instance_ = own(*this, CreateInstance(&descriptor));
    if (!instance_) return {};
    std::vector<WGPUAdapter> found;
    std::vector<std::array<std::uint32_t, 2>> models;
    for (const auto preference : {WGPUPowerPreference_HighPerformance, WGPUPowerPreference_LowPower}) {
      AdapterHandle adapter = best_for(preference);
      if (!adapter) continue;
      WGPUAdapterInfo info{};
      AdapterGetInfo(adapter.get(), &info);
      AdapterInfoFreeMembers(info);
      const std::array model{info.vendorID, info.deviceID};
      if (info.backendType == WGPUBackendType_Null || std::ranges::count(models, model) > 0) continue;
      models.push_back(model);
      purposes_[adapter.get()] = preference;
      found.push_back(adapter.release());
    }
    return found;
  }

  void add_features(WGPUAdapter adapter, Capabilities& has) const override {
    // Without it, two threads cannot call one device.
    has.features.push_back(static_cast<WGPUFeatureName>(implicit_synchronization));
    has.bounds_loops = true;
    if (has.is_baseline) return;
    has.mappable_storage = has.take(buffer_map_extended_usages, "mappable-primary-buffers");
    has.immediate_bytes = has.limits.maxImmediateSize;
    has.subgroups = has.take(WGPUFeatureName_Subgroups, "subgroups");
    if (!has.subgroups || !has.offers(WGPUFeatureName_ShaderF16) || !has.take(subgroup_matrices, "subgroup-matrices"))
      return;
    MatrixKinds list;
    WGPUAdapterInfo info{.nextInChain = &list.chain};
    AdapterGetInfo(adapter, &info);
    for (const auto& [factors, sums, m, n, k] : std::span(list.kinds, list.count)) {
      const bool suits = factors == MatrixKinds::Type::f16 && sums == MatrixKinds::Type::f32 && m == n && n == k;
      if (suits && (m == 8 || m == 16) && std::cmp_greater(m, has.matrices.side))
        has.matrices = {static_cast<int>(m), static_cast<int>(info.subgroupMinSize),
                        static_cast<int>(info.subgroupMaxSize)};
    }
    free_kinds_(list);
    AdapterInfoFreeMembers(info);
  }

  void request_device(WGPUAdapter adapter, WGPUDeviceDescriptor descriptor, BlobCache* cache,
                      WGPURequestDeviceCallbackInfo answer) const override {
    CacheDescriptor caching{.load = {.function = load_blob, .first = cache},
                            .store = {.function = store_blob, .first = cache}};
    Toggles toggles;
    if (cache != nullptr) toggles.chain.next = &caching.chain;
    descriptor.nextInChain = &toggles.chain;
    // An adapter gives only one device.
    if (const AdapterHandle fresh = best_for(purposes_.at(adapter)))
      AdapterRequestDevice(fresh.get(), &descriptor, answer);
  }

  void poll(WGPUDevice /*device*/) const override { process_events_(instance_.get()); }

  [[nodiscard]] WGPUShaderModule create_module(WGPUDevice device, const Capabilities& capabilities,
                                               std::string_view source, Trust trust) const override {
    const std::string code = tint_source(source, capabilities, trust);
    WGPUShaderSourceWGSL wgsl{.chain = {.sType = WGPUSType_ShaderSourceWGSL}, .code = to_wgpu(code)};
    const WGPUShaderModuleDescriptor descriptor{.nextInChain = &wgsl.chain};
    WGPUShaderModule module = DeviceCreateShaderModule(device, &descriptor);
    if (trust != Trust::none)
      compilation_info_(module, {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = log_warnings});
    return module;
  }

  [[nodiscard]] Complaint complaint(std::string_view error) const override { return tint_complaint(error); }

  [[nodiscard]] double tick_seconds(WGPUQueue /*queue*/) const override { return 1e-9; }

 private:
  [[nodiscard]] AdapterHandle best_for(WGPUPowerPreference preference) const {
    Toggles toggles;
    const WGPURequestAdapterOptions options{.nextInChain = &toggles.chain, .powerPreference = preference};
    const auto on_adapter = [](WGPURequestAdapterStatus, WGPUAdapter adapter, WGPUStringView, void* to, void*) {
      *static_cast<WGPUAdapter*>(to) = adapter;
    };
    WGPUAdapter found = nullptr;
    request_adapter_(
        instance_.get(), &options,
        {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_adapter, .userdata1 = static_cast<void*>(&found)});
    return own(*this, found);
  }

  platform::Library library_;
  std::map<WGPUAdapter, WGPUPowerPreference> purposes_;
  InstanceHandle instance_;
  decltype(&wgpuInstanceRequestAdapter) request_adapter_ = nullptr;
  decltype(&wgpuInstanceProcessEvents) process_events_ = nullptr;
  decltype(&wgpuShaderModuleGetCompilationInfo) compilation_info_ = nullptr;
  void (*free_kinds_)(MatrixKinds) = nullptr;
};

}  // namespace

Api& new_dawn(platform::Library library, const std::string& path) { return *new Dawn(std::move(library), path); }

}  // namespace wgx::webgpu
