// For a package that installs Dawn by itself.
#pragma once

#include <string>

#include "wgx/detail/api.hpp"

namespace wgx::detail {

// Before any device is looked for.
WGX_API void set_dawn_library(const std::string& path);

}  // namespace wgx::detail
