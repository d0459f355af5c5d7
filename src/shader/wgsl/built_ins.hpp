// What WGSL's built-in functions give.
#pragma once

#include "shader/wgsl/values.hpp"

namespace wgx::wgsl {

// Whether a constant expression may call it.
bool is_constant_function(const Token& name);

// `type` is that in the template of bitcast. A pointer's value is what it points to.
Value built_in_value(const Token& name, const TypePtr& type, Values x);

}  // namespace wgx::wgsl
