// The changes that wgx makes to a user's shader before it compiles it.
//
// - What the entry point uses is renumbered into one bind group, so that any numbers work on any device.
// - A read_write buffer that nothing writes becomes read-only. If that is a mistake, the compiler says so.
// - The ids of threads and workgroups get an offset, so that a grid over the device's limit can run in parts.
// - Threads past the end of the default grid return at once, unless they may be needed at a barrier.
// - A filter's output gets the format of the real texture. If its own was unorm, what is stored is still clamped.
#pragma once

#include "shader/shader.hpp"

namespace wgx::shader {

// What WebGPU promises for one.
inline constexpr std::uint64_t max_uniform_size = 65536;

// The last uniform of every rewritten shader.
struct GridUniform {
  std::array<std::uint32_t, 3> first_thread;
  std::uint32_t last_thread;  // Along x.
  std::array<std::uint32_t, 4> first_workgroup;
  std::array<std::uint32_t, 4> workgroups;
};

struct Rewritten {
  std::string text;
  bool reads_thread_id;
};

Rewritten rewrite(const Shader& shader, std::string_view storage_format);

// The compiler has subgroups, and refuses the directive for them. Lines and columns stay.
std::string without_subgroups_directive(const wgsl::Module& module);

}  // namespace wgx::shader
