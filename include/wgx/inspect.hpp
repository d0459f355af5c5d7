/// The state of a device, for a service's health page.
#pragma once

#include "wgx/device.hpp"

namespace wgx {

/// The calls of one operation, pipe or kernel, added up.
struct CallRecord {
  std::string name;
  std::uint64_t calls = 0;
  std::uint64_t failures = 0;
  std::uint64_t fallbacks = 0;
  /// On the caller's clock, so without work that was left queued.
  double seconds = 0;
};

struct Failure {
  std::string name;
  std::string message;
  /// In seconds since 1970.
  double time = 0;
  /// Whether the call went on, on the CPU.
  bool fell_back = false;
};

struct Inspection {
  DeviceInfo device;
  DeviceStatus status = DeviceStatus::closed;
  /// With the use of the pool, and the transfers.
  Counters counters;
  /// The names in the registry.
  std::vector<std::string> operations;
  /// By name. These two start again at Device::reset_counters, and outlast a lost device.
  std::vector<CallRecord> calls;
  /// The last 100, the oldest first.
  std::vector<Failure> failures;
};

/// By default of default_device(). It does not open the device.
WGX_API Inspection inspect(const std::optional<Device>& device = {});

WGX_API std::string to_string(const Inspection& inspection);

}  // namespace wgx
