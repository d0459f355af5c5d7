// WGSL expressions that take a dtype's elements out of the words that store them, and put them in.
#pragma once

#include <string>

#include "core/dtype.hpp"

namespace wgx::wgsl {

// One element. `bits` is a u32, whose bits above the element's are ignored, or for 64 bits a vec2u.
std::string decoded(DType dtype, const std::string& bits);
// An integer wraps, since a kernel may have added it up in 32 bits. The bits above the element's are 0.
std::string encoded(DType dtype, const std::string& value);

// A quad of up to 32 bits each, in a u32, a vec2u or a vec4u. The arguments are names.
std::string unpacked(DType dtype, const std::string& words);
std::string packed(DType dtype, const std::string& quad);

}  // namespace wgx::wgsl
