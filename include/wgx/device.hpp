/// Where tensors live and work runs.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "wgx/detail/api.hpp"
#include "wgx/device_info.hpp"
#include "wgx/profile.hpp"

namespace wgx {

namespace detail {
struct DeviceState;
struct Access;
}  // namespace detail

/// A handle to a GPU or to the CPU back end. It opens with its first tensor. Any thread may use it.
class WGX_API Device {
 public:
  /// The shared device of this name. Names that mean the same hardware give the same device.
  ///   "auto"   the best hardware GPU, else the CPU back end
  ///   "gpu"    the best WebGPU adapter, a software one included
  ///   "gpu:N"  the Nth adapter of devices()
  ///   "cpu"    the native back end
  Device(const std::string& name);
  Device(const char* name);
  /// A new device, which shares nothing with any other.
  explicit Device(const DeviceOptions& options);

  // No move, so that a Device always names one.
  Device(const Device&) = default;
  Device& operator=(const Device&) = default;
  ~Device() = default;

  /// Does not open the device.
  [[nodiscard]] const DeviceInfo& info() const;
  [[nodiscard]] DeviceStatus status() const;

  [[nodiscard]] Counters counters() const;
  void reset_counters() const;

  /// Waits for all work that has been queued. Pending tensors stay pending: see compute().
  void synchronize() const;

  /// Ends this opening of the device: its tensors raise DeviceLostError, and the next new tensor opens it again.
  void close() const;

  /// Records each kernel from now on. Timing keeps kernels from overlapping, so it slows short ones down.
  void start_profile() const;
  /// Waits for the device, and gives what was recorded.
  [[nodiscard]] Profile stop_profile() const;

  friend bool operator==(const Device& a, const Device& b) { return a.state_ == b.state_; }

 private:
  friend struct detail::Access;
  explicit Device(std::shared_ptr<detail::DeviceState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::DeviceState> state_;
  std::optional<bool> automatic_;  // Whether it was named "auto". Unset for a tensor's device.
};

/// Every WebGPU adapter, the best first, and then the CPU back end.
WGX_API std::vector<DeviceInfo> devices();

/// Why there is no hardware GPU and what to install, or "" if there is one.
WGX_API std::string missing_gpu_advice();

/// Where new tensors go unless told: the device that WGX_DEVICE names, else "auto".
WGX_API Device default_device();
WGX_API void set_default_device(const Device& device);

/// The device that runs WGSL text for `device`, or for the default one. That is the device itself, except that where
/// "auto" has chosen the CPU it is a software adapter. With none, and for "cpu", it raises NoDeviceError.
WGX_API Device shader_device(const std::optional<Device>& device = {});

/// Calls `work`, and gives what the device, or the default one, launched meanwhile for any thread.
/// Tensors that `work` leaves pending have not run: see compute().
WGX_API Profile profile(const std::function<void()>& work, const std::optional<Device>& device = {});

/// Waits for the work that has been queued on every open device.
WGX_API void synchronize();

}  // namespace wgx
