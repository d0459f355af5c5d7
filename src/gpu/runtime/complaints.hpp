// What the shader compilers' messages say.
#pragma once

#include "gpu/runtime/api.hpp"

namespace wgx::webgpu {

// wgpu-native's compiler, and Dawn's.
Complaint naga_complaint(std::string_view error);
Complaint tint_complaint(std::string_view error);

}  // namespace wgx::webgpu
