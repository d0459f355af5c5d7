// A Program as WGSL.
#pragma once

#include <string>

#include "ir/program.hpp"

namespace wgx::wgsl {

// The WGSL type of a lane's values, and of four of them.
constexpr std::string_view type_of(Lane lane) { return is_long(lane) ? "vec2u" : name(lane); }
constexpr std::string_view quad_type(Lane lane) {
  return is_long(lane) ? "array<vec2u, 4>" : std::array{"vec4f", "vec4i", "vec4u"}.at(static_cast<std::size_t>(lane));
}

// `fn NAME(...)`, which takes the value of each operand in turn, loads included, and gives that of one step. For
// several it gives `Results`, whose members are r0, r1 and so on. Scalars are p.scalar0, p.scalar1 and so on.
std::string element_function(const ir::Program& program, std::string_view function, std::span<const ir::Value> results);

}  // namespace wgx::wgsl
