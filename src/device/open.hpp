// Between a Device and its back end.
#pragma once

#include "backend/backend.hpp"
#include "core/access.hpp"

namespace wgx {

using backend::BackendPtr;

// Opens the device, or the default one, if it is not open.
BackendPtr open(const std::optional<Device>& device);

Device device_of(const backend::Backend& backend);
bool is_cpu(const Device& device);

}  // namespace wgx
