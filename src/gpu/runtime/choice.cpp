#include "gpu/runtime/choice.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "core/fail.hpp"
#include "core/strings.hpp"
#include "platform/files.hpp"

namespace wgx::webgpu {
namespace {

constexpr std::array<std::string_view, 4> kinds{"discrete", "integrated", "other", "software"};

// Never destroyed: drivers unload at exit in no reliable order.
struct Found {
  std::recursive_mutex mutex;
  std::string dawn_library;
  std::map<std::string, std::vector<Adapter>> by_runtime;
};

Found& found() {
  static auto* const all = [] {
    // An empty one turns Dawn off.
    const bool is_named = std::getenv("WGX_DAWN_LIBRARY") != nullptr;
    return new Found{.dawn_library = is_named ? platform::variable("WGX_DAWN_LIBRARY") : WGX_DAWN_LIBRARY};
  }();
  return *all;
}

Api& loaded(const std::string& path, bool must_be_dawn) {
  platform::Library library(path.c_str());
  const bool is_wgpu = library && library.symbol("wgpuDevicePoll") != nullptr;
  if (must_be_dawn && (!library || is_wgpu)) {
    fail<NoDeviceError>("device", "Dawn's library {} cannot be loaded: {}. Install it again, or mend WGX_DAWN_LIBRARY",
                        quote(path), is_wgpu ? "it is wgpu-native" : library.error());
  }
  if (!library) {
    fail<NoDeviceError>("device", "the runtime is wgpu, dawn or a library's path, and {} cannot be loaded: {}",
                        quote(path), library.error());
  }
#ifdef __EMSCRIPTEN__
  return linked_runtime();  // No library loads there.
#else
  return (is_wgpu ? new_wgpu : new_dawn)(std::move(library), path);
#endif
}

std::vector<Adapter> adapters_of(Api& api) {
  std::vector<Adapter> list;
  for (WGPUAdapter raw : api.find_adapters()) list.push_back(describe(api, raw));
  if (!list.empty()) watch_for_fork();
  std::ranges::stable_sort(list, {}, [](const Adapter& each) { return std::ranges::find(kinds, each.info.kind); });
  for (std::size_t i = 0; i < list.size(); ++i) {
    list[i].info.id = text("gpu:{}", i);
    list[i].namesakes_before = std::ranges::count(std::span(list).first(i), list[i].model, &Adapter::model);
  }
  return list;
}

// wgpu-native can list every GPU. Dawn takes over those that it has too.
std::vector<Adapter> preferred_adapters() {
  std::vector<Adapter> list = adapters("wgpu");
  if (found().dawn_library.empty()) return list;
  try {
    for (const Adapter& better : adapters("dawn")) {
      const auto same = std::ranges::find(list, better.model, &Adapter::model);
      if (same == list.end()) continue;
      const std::string id = std::exchange(*same, better).info.id;
      same->info.id = id;
    }
  } catch (const NoDeviceError& error) {
    log_message(LogLevel::warning, text("Dawn is not used: {}", error.what()));
  }
  return list;
}

}  // namespace

const std::vector<Adapter>& adapters(const std::string& runtime) {
  const std::scoped_lock lock(found().mutex);
  if (runtime == "dawn" && found().dawn_library.empty())
    fail<NoDeviceError>("device", "Dawn is not installed: use pip install 'wgx[dawn]', or build with -DWGX_DAWN=ON");
  const std::string name = runtime == "dawn" ? found().dawn_library : runtime;
  auto& known = found().by_runtime;
  if (!known.contains(name))
    known.emplace(name, name.empty()
                            ? preferred_adapters()
                            : adapters_of(name == "wgpu" ? linked_runtime() : loaded(name, runtime == "dawn")));
  return known.at(name);
}

void set_dawn_library(std::string path) {
  const std::scoped_lock lock(found().mutex);
  found().dawn_library = std::move(path);
}

const Adapter* best_adapter(const DeviceOptions& options) {
  const Adapter* best = nullptr;
  for (const Adapter& adapter : adapters(options.runtime)) {
    if (options.graphics_api != GraphicsApi::automatic && options.graphics_api != adapter.graphics_api) continue;
    if (options.power_preference == PowerPreference::low_power && adapter.info.kind == "integrated") return &adapter;
    if (best == nullptr) best = &adapter;
  }
  return best;
}

std::string explain_missing_gpu(const std::string& runtime) {
  const std::string drivers = platform::driver_advice();
  if (!std::ranges::all_of(adapters(runtime), &Adapter::is_software)) return "No GPU has that graphics API.";
  if (!adapters(runtime).empty()) return "Only a software adapter was found. " + drivers;
  if (!adapters("wgpu").empty()) return text("The runtime {} opens none of them, and the runtime wgpu does.", runtime);
  return "No graphics driver offers a device. " + drivers;
}

}  // namespace wgx::webgpu
