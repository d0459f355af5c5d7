// From what a user asked for to one piece of hardware.
#pragma once

#include "gpu/runtime/adapter.hpp"

namespace wgx {

// Checks the options, and fills in what they leave to the environment.
DeviceOptions with_environment(DeviceOptions options);

// Null for the CPU back end.
const webgpu::Adapter* choose_adapter(const DeviceOptions& options);

}  // namespace wgx
