// A Program as WGSL.
#pragma once

#include <string>

#include "expr/program.hpp"

namespace wgx::wgsl {

// `fn element(...)`, which takes the value of each operand in turn. Scalars are p.scalar0, p.scalar1 and so on.
std::string element_function(const expr::Program& program);

}  // namespace wgx::wgsl
