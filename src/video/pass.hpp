// One dispatch of a filter's chain: what its shader's variables stand for, and their values.
#pragma once

#include "gpu/runtime/stream.hpp"
#include "shader/grid.hpp"
#include "tensor/access.hpp"
#include "wgx/frame.hpp"
#include "wgx/input.hpp"

namespace wgx::video {

enum class Role : std::uint8_t { source, previous, feedback, second, output, sampler };
// For each role.
using Views = std::array<webgpu::Stream::View, 6>;

// What the uniform `frame` holds.
struct Moment {
  std::uint32_t index = 0;
  double time = 0;
  FrameSize size{};
};

class Pass {
 public:
  // Raises unless the shader has what a filter needs.
  explicit Pass(shader::ShaderPtr shader);

  [[nodiscard]] const shader::Shader& shader() const { return *shader_; }
  [[nodiscard]] bool uses(Role role) const { return std::ranges::count(roles_, role) > 0; }
  // Whether wgx wrote its entry point, which leaves out no pixel.
  [[nodiscard]] bool is_short() const { return shader_->entry->token->is("wgx_main"); }
  // What a user may set.
  [[nodiscard]] std::vector<std::string> names() const;
  // The whole path of what that name sets here, or "".
  [[nodiscard]] std::string path_of(const std::string& name) const;

  // Takes these values in place of all earlier ones, and compiles. The caller does not hold the device's mutex.
  void bind(const Inputs& values, const Device& device, const BackendPtr& backend);
  // The caller holds it.
  shader::Printed run(gpu::Backend& backend, const Views& views, const Moment& moment, backend::Tickets& tickets) const;

 private:
  [[nodiscard]] bool is_supplied(const shader::Target& target) const;

  shader::ShaderPtr shader_;
  std::vector<Role> roles_;  // Of its textures and samplers, in the order of their slots.
  // The members of `frame` that it has: index, time and size.
  std::array<const shader::Target*, 3> moment_{};
  std::shared_ptr<const webgpu::Pipeline> pipeline_;
  std::vector<NodePtr> arrays_;
  std::vector<std::vector<std::byte>> bytes_;  // For each variable.
};

}  // namespace wgx::video
