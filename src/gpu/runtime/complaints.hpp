// What the shader compilers want, and what their messages say.
#pragma once

#include "gpu/runtime/api.hpp"

namespace wgx::webgpu {

// Of wgpu-native's compiler.
Complaint naga_complaint(std::string_view error);

// Dawn and Chromium use Tint, which wants features enabled by name. That takes one line before the source, and a
// complaint does not count it.
std::string tint_source(std::string_view source, const Capabilities& capabilities, Trust trust);
Complaint tint_complaint(std::string_view error);

}  // namespace wgx::webgpu
