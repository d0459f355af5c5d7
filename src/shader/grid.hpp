// Dispatching a user's shader over a grid of any size.
#pragma once

#include "schedule/node.hpp"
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
  // See rewrite/support.wgsl.
  std::uint32_t padded_buffers = 0;

  // The next buffer: the first `bytes` of a dense array, which check_binding has seen.
  void add_buffer(const Variable& variable, const schedule::Node& array, std::uint64_t bytes);
};

// Where a dispatch prints. Null unless the shader does.
using Printed = std::shared_ptr<backend::Storage>;

// If the shader can have a fault, `tickets` gets one for that. The caller holds the device's mutex.
Printed dispatch(gpu::Backend& backend, const Shader& shader, const std::shared_ptr<const webgpu::Pipeline>& pipeline,
                 const Grid& grid, Resources resources, backend::Tickets& tickets);

// Waits for the lines, if there can be any. The caller does not hold the mutex.
void show_printed(gpu::Backend& backend, const Shader& shader, const Printed& printed);

}  // namespace wgx::shader
