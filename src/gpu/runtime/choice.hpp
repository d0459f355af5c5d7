// Which runtime, and which of its adapters.
#pragma once

#include "gpu/runtime/adapter.hpp"

namespace wgx::webgpu {

// Discrete GPUs, integrated ones, others, then software. `runtime` is that of DeviceOptions. They are looked for once.
const std::vector<Adapter>& adapters(const std::string& runtime = "");

// The best that the options allow, or null.
const Adapter* best_adapter(const DeviceOptions& options);

// Why there is no hardware adapter, and what to install.
std::string explain_missing_gpu(const std::string& runtime = "");

// Says where Dawn is installed, in place of what the build or WGX_DAWN_LIBRARY says.
void set_dawn_library(std::string path);

}  // namespace wgx::webgpu
