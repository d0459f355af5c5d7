// Making a whole shader of a filter's text.
#pragma once

#include "video/convert.hpp"

namespace wgx::video {

struct Context {
  std::array<double, 3> weights{};  // Of luma().
  // Whether the device can sample float32. A slow effect on `feedback` would stall in float16.
  bool has_float32 = false;
  Colors colors{};
  bool interlaced = false;
  std::string bounds{};
};

// Adds what the text uses and does not declare, and an entry point if it is in the short form.
shader::ShaderPtr complete_shader(const std::string& name, std::string_view saved, const Context& context);

// The same for one of filters/.
shader::ShaderPtr shipped_shader(const std::string& name, Context context);

// One that writes zeros over that shader's output.
shader::ShaderPtr eraser_for(const shader::Shader& shader);

}  // namespace wgx::video
