// The work that each setting of the built-in routines is timed on.
#pragma once

#include <functional>

#include "gpu/kernels/settings.hpp"
#include "wgx/tensor.hpp"

namespace wgx::named {

using Workload = std::function<std::vector<Tensor>()>;

Workload tune_workload(const gpu::Setting& setting, const Device& device);

}  // namespace wgx::named
