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

// What a dispatch has to tell.
struct Outcome {
  backend::Tickets tickets;
  // Null unless the shader prints.
  std::shared_ptr<backend::Storage> printed;
};

// The caller holds the device's mutex.
Outcome dispatch(gpu::Backend& backend, const Shader& shader, const std::shared_ptr<const webgpu::Pipeline>& pipeline,
                 const Grid& grid, Resources resources);

// Waits for the lines, if there can be any. The caller does not hold the mutex.
void show_printed(gpu::Backend& backend, const Shader& shader, const Outcome& outcome);

}  // namespace wgx::shader
