/// The plain data that describes and configures a Device.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wgx {

enum class PowerPreference : std::uint8_t { high_performance, low_power };
enum class GraphicsApi : std::uint8_t { automatic, vulkan, metal, d3d12 };

/// What happens to an operation, a pipe, a batch or a kernel whose inputs are on the host, when the GPU is missing,
/// lost or out of memory.
enum class Fallback : std::uint8_t {
  cpu,    ///< It runs on the CPU if it can, which is counted and logged.
  never,  ///< It raises.
};

/// What is left unset comes from the environment variable named beside it.
struct DeviceOptions {
  /// "auto", "gpu", "gpu:N" or "cpu". WGX_DEVICE, else "auto".
  std::string device{};
  /// Ask for WebGPU's baseline limits and no optional feature. WGX_LIMITS=baseline.
  std::optional<bool> baseline_limits{};
  /// Lowers the limit on one storage binding; at least 1024. WGX_MAX_BINDING_BYTES.
  std::optional<std::uint64_t> max_binding_bytes{};
  /// Lowers the limit on one buffer, and so on one tensor.
  std::optional<std::uint64_t> max_buffer_bytes{};
  /// How much freed memory is kept for reuse. By default 2 GiB on a discrete GPU and 1 GiB elsewhere.
  std::optional<std::uint64_t> max_pool_bytes{};
  /// Whether "auto" and "gpu" take a discrete or an integrated GPU where there are both.
  PowerPreference power_preference = PowerPreference::high_performance;
  GraphicsApi graphics_api = GraphicsApi::automatic;
  /// The most that its tensors may hold at once. More raises OutOfMemoryError.
  std::optional<std::uint64_t> max_memory_bytes{};
  /// For declared operations that name none and have not been tuned.
  std::uint32_t workgroup_size = 256;
  Fallback fallback = Fallback::cpu;
  /// Where tuning results and pipelines are kept. WGX_CACHE_DIR, else "wgx" in the platform's cache folder.
  std::optional<std::string> cache_dir{};
  /// "wgpu", "dawn", or the path of either's library. WGX_RUNTIME, else Dawn where it is installed and has the adapter.
  std::string runtime{};
};

/// The limits in force. Those that mean nothing on the CPU back end are 0 there.
struct DeviceLimits {
  std::uint64_t max_buffer_bytes = 0;
  std::uint64_t max_binding_bytes = 0;
  std::uint32_t max_storage_buffers = 0;
  std::uint32_t max_workgroup_bytes = 0;
  std::uint32_t max_workgroup_threads = 0;
  std::uint32_t max_workgroups_per_axis = 0;
};

struct DeviceInfo {
  std::string id;       ///< "cpu" or "gpu:N": what names it to Device.
  std::string name;     ///< The hardware's own name.
  std::string backend;  ///< "webgpu" or "cpu".
  std::string kind;     ///< "discrete", "integrated", "other", "software" or "cpu".
  std::string api;      ///< "vulkan", "metal", "d3d12", or the SIMD instruction set of the CPU back end.
  std::string driver;
  DeviceLimits limits;
  std::vector<std::string> features;
  std::string runtime;  ///< "wgpu" or "dawn", and "" for the CPU back end.
  /// Whether float16 products run on tensor cores or the like.
  bool has_matrix_units = false;
  /// Where it is not, 64-bit types run as 32-bit words.
  bool has_native_float64 = true;
};

enum class DeviceStatus : std::uint8_t {
  closed,  ///< Not opened yet, or closed. The next new tensor opens it.
  open,
  lost,  ///< Its tensors raise. The next new tensor opens it again.
};

/// What a device has done since it opened, or since Device::reset_counters.
struct Counters {
  std::uint64_t dispatches = 0;        ///< Kernels launched.
  std::uint64_t submits = 0;           ///< Batches of them sent to the GPU.
  std::uint64_t compiles = 0;          ///< Kernels compiled.
  std::uint64_t bytes_uploaded = 0;    ///< From the caller's memory into tensors.
  std::uint64_t bytes_downloaded = 0;  ///< From tensors into the caller's memory.
  std::uint64_t peak_bytes = 0;        ///< The most that tensors and scratch held at once.
  std::uint64_t fallbacks = 0;         ///< Calls that ran on the CPU instead. A loss does not reset it.
  std::uint64_t live_bytes = 0;        ///< What tensors hold now. Not reset.
  std::uint64_t pooled_bytes = 0;      ///< Freed memory that is kept for reuse. Not reset.
};

}  // namespace wgx
