// Which loops all threads of a workgroup must leave together.
#pragma once

#include "shader/shader.hpp"

namespace wgx::shader {

// Those that have a barrier or a subgroup operation, or may help decide whether one is reached. WGSL refuses a shader
// in which a thread can leave such a loop alone. In doubt, a loop is among them.
std::set<const wgsl::Node*> loops_that_steer(const Shader& shader, const wgsl::Analysis& analysis);

}  // namespace wgx::shader
