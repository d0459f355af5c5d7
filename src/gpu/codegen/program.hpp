// A Program as WGSL.
#pragma once

#include <string>

#include "ir/program.hpp"

namespace wgx::wgsl {

// `fn NAME(...)`, which takes the value of each operand in turn, loads included, and gives that of one step. For
// several it gives `Results`, whose members are r0, r1 and so on. Scalars are p.scalar0, p.scalar1 and so on.
std::string element_function(const ir::Program& program, std::string_view function, std::span<const ir::Value> results);

}  // namespace wgx::wgsl
