// Making a whole shader of a filter's text.
#pragma once

#include "kernel/shader.hpp"

namespace wgx::video {

// Adds what the text uses and does not declare, and an entry point if it is in the short form.
// `weights` are those of luma().
kernel::ShaderPtr complete_shader(const std::string& name, std::string_view saved,
                                  const std::array<double, 3>& weights);

}  // namespace wgx::video
