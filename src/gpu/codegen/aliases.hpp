#pragma once

#include <string>

namespace wgx::wgsl {

// Spells them out. For Direct3D, wgpu takes an array of an alias for another type, and defines its functions twice.
std::string without_aliases(std::string_view source);

}  // namespace wgx::wgsl
