// What wgx compiles in place of a user's shader. docs/architecture.md lists the changes, and their reasons.
#pragma once

#include "shader/shader.hpp"

namespace wgx::shader {

// `p` of support.wgsl: the last uniform of every rewritten shader.
struct GridUniform {
  std::array<std::uint32_t, 3> first_workgroup;
  std::uint32_t zero;
  std::array<std::uint32_t, 3> workgroups;
  std::uint32_t slot;
  std::array<std::uint32_t, 3> last_thread;
  std::uint32_t last_local;
  alignas(16) std::uint32_t padded_buffers;
};

// Only so many buffers, the first, have a bit in `padded_buffers`.
inline constexpr int most_padded_buffers = 32;

// What the text depends on.
struct Adapter {
  const DeviceInfo& info;
  wgsl::Arithmetic arithmetic;
};

struct Rewritten {
  // A place in `text`, and the one in the user's source that it comes from.
  struct Mark {
    std::size_t at;
    std::size_t origin;
  };

  std::string text;
  std::vector<Mark> marks;
  // Whether it binds a Report, after the user's storage buffers.
  bool reports = false;
};

// The whole shader as the user meant it, for the compiler to find mistakes in. It is never run.
Rewritten plain_text(const Shader& shader, const wgsl::Analysis& analysis, const Adapter& adapter);

// What the entry point needs, behind one called wgx_entry. For a shader whose plain text has no mistakes.
Rewritten guarded_text(const Shader& shader, const wgsl::Analysis& analysis, const Adapter& adapter,
                       const std::array<std::uint32_t, 3>& workgroup_size, const Twins& twins = {});

// Raises ShaderError with the compiler's complaint about that text, at the user's own line and column.
[[noreturn]] void fail_as(const wgsl::Source& source, const Rewritten& rewritten, const webgpu::Complaint& complaint);

}  // namespace wgx::shader
