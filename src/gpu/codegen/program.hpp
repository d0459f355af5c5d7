// A Program as WGSL.
#pragma once

#include <string>

#include "ir/program.hpp"

namespace wgx::wgsl {

// `fn NAME(...)`, which takes the value of each operand in turn and gives that of step `result`.
// Scalars are p.scalar0, p.scalar1 and so on.
std::string element_function(const ir::Program& program, std::string_view function, std::size_t result);

}  // namespace wgx::wgsl
