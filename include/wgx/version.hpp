#pragma once

#include <string_view>

#include "wgx/detail/api.hpp"

namespace wgx {

/// The version of the library that is loaded, as "major.minor.patch".
WGX_API std::string_view version();

}  // namespace wgx
