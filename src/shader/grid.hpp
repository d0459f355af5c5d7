// Dispatching a user's shader over a grid of any size.
#pragma once

#include "shader/shader.hpp"

namespace wgx::shader {

// With neither shape, it is a thread for each of `elements`.
struct Grid {
  Shape threads{};
  Shape workgroups{};
  std::optional<std::uint64_t> elements{};

  // Raises if it cannot be one.
  void check(std::string_view label) const;
};

// In the order of Shader::slots.
struct Resources {
  std::vector<webgpu::Binding> buffers;
  std::vector<webgpu::Stream::View> views;
  std::vector<std::span<const std::byte>> uniforms;
};

// The caller holds the device's mutex.
void dispatch(gpu::Backend& backend, const Shader& shader, const std::shared_ptr<const webgpu::Pipeline>& pipeline,
              const Grid& grid, Resources resources);

}  // namespace wgx::shader
