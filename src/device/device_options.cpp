#include "device/device_options.hpp"

#include <charconv>

#include "core/fail.hpp"
#include "core/strings.hpp"
#include "gpu/runtime/choice.hpp"
#include "platform/files.hpp"

namespace wgx {
namespace {

using platform::variable;

constexpr std::uint64_t smallest_cap = 1024;

std::optional<std::uint64_t> whole_number(std::string_view digits) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

// "" if the platform names none.
std::string default_cache_dir() {
  if (!variable("WGX_CACHE_DIR").empty()) return variable("WGX_CACHE_DIR");
  const std::filesystem::path folder = platform::cache_folder();
  return folder.empty() ? "" : platform::to_text(folder / "wgx");
}

bool is_device_name(std::string_view name) {
  return name == "auto" || name == "gpu" || name == "cpu" || (name.starts_with("gpu:") && whole_number(name.substr(4)));
}

}  // namespace

DeviceOptions with_environment(DeviceOptions options) {
  const bool named = !options.device.empty();
  if (!named) options.device = variable("WGX_DEVICE").empty() ? "auto" : variable("WGX_DEVICE");
  if (!is_device_name(options.device)) {
    fail<ArgumentError>("device", "{}{} is not a device: use auto, gpu, gpu:N or cpu",
                        named ? "" : "WGX_DEVICE=", quote(options.device));
  }
  if (options.runtime.empty()) options.runtime = variable("WGX_RUNTIME");
  if (!options.baseline_limits) {
    const std::string limits = variable("WGX_LIMITS");
    if (!limits.empty() && limits != "baseline") {
      fail<ArgumentError>("device", "WGX_LIMITS is {}, and its only value is 'baseline'", quote(limits));
    }
    options.baseline_limits = !limits.empty();
  }
  if (const std::string bytes = variable("WGX_MAX_BINDING_BYTES"); !options.max_binding_bytes && !bytes.empty()) {
    options.max_binding_bytes = whole_number(bytes);
    if (!options.max_binding_bytes)
      fail<ArgumentError>("device", "WGX_MAX_BINDING_BYTES is {}, not a number of bytes", quote(bytes));
  }
  for (const auto& [what, cap] :
       {std::pair("binding", options.max_binding_bytes), std::pair("buffer", options.max_buffer_bytes)}) {
    if (cap && *cap < smallest_cap) {
      fail<ArgumentError>("device", "the limit on one {} is set to {} bytes, and must be at least {}", what, *cap,
                          smallest_cap);
    }
  }
  if (options.workgroup_size == 0) fail<ArgumentError>("device", "the default workgroup size is 0");
  if (!options.cache_dir) options.cache_dir = default_cache_dir();
  return options;
}

const webgpu::Adapter* choose_adapter(const DeviceOptions& options) {
  if (options.device == "cpu") return nullptr;
  const webgpu::Adapter* best = webgpu::best_adapter(options);
  if (options.device == "auto") return best != nullptr && !best->is_software() ? best : nullptr;
  const std::vector<webgpu::Adapter>& all = webgpu::adapters(options.runtime);
  if (all.empty())
    fail<NoDeviceError>("device", "there is no WebGPU adapter. {}", webgpu::explain_missing_gpu(options.runtime));
  if (options.device == "gpu") {
    if (best == nullptr) fail<NoDeviceError>("device", "no adapter has the graphics API that was asked for");
    return best;
  }
  const std::uint64_t number = whole_number(std::string_view(options.device).substr(4)).value_or(0);
  if (number >= all.size())
    fail<NoDeviceError>("device", "there is no {}: the last adapter is gpu:{}", options.device, all.size() - 1);
  return &all[number];
}

}  // namespace wgx
