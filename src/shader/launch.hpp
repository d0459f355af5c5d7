// Binding a user's shader, or its CPU function, to arguments that have been checked.
#pragma once

#include "shader/arguments.hpp"
#include "shader/grid.hpp"

namespace wgx::shader {

// `device` is the call's own, which may be the CPU. It neither falls back nor enters the journal.
void launch(const Arguments& arguments, const Grid& grid, const Device& device, const CpuFunction& cpu);

// Whether it is a constant 0 that takes no memory yet.
bool is_zeros(const schedule::Node& node);

}  // namespace wgx::shader

struct wgx::detail::KernelState {
  std::string source;
  KernelOptions options;
  shader::ShaderPtr shader;
  wgsl::Overrides constants;
};
