// Mistakes that the compiler would miss, or name badly, or that rewriting would hide from it.
#pragma once

#include "shader/wgsl/analysis.hpp"

namespace wgx::wgsl {

// Raises ShaderError for the first.
void check_rules(const Analysis& analysis);

}  // namespace wgx::wgsl
