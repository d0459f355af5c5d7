// Between a frame's bytes and a texture of RGB values, on the GPU. The caller holds the device's mutex.
#pragma once

#include "gpu/runtime/texture.hpp"
#include "shader/shader.hpp"
#include "video/planes.hpp"

namespace wgx::video {

// How a chain of shaders holds its colours.
struct Colors {
  std::string_view texture_format = "rgba16float";
  // To the RGB gamut. Shaders that only average colours can do without.
  bool clips = true;
  // Whether the output has another size than the input.
  bool resizes = false;

  // In WGSL, for a shader's output.
  [[nodiscard]] std::string output_type() const {
    return text("texture_storage_2d<{}, write>", clips ? "rgba8unorm" : "rgba16float");
  }
};

// The text of a file in src/video/.
std::string_view embedded(std::string_view name);

class Unpacker {
 public:
  Unpacker(gpu::Backend& backend, const FrameFormat& format, const Colors& colors);

  // The texture's. With 8-bit RGB, a shader sees exactly n / 255.
  [[nodiscard]] std::string_view texture_format() const { return shader_->options.storage_format; }
  void run(const backend::Storage& frame, const webgpu::Texture& picture, backend::Tickets& tickets) const;

 private:
  gpu::Backend& backend_;
  FrameFormat format_;
  Planes planes_;
  shader::ShaderPtr shader_;
  std::shared_ptr<const webgpu::Pipeline> pipeline_;
  // As many as fit in a binding.
  std::uint64_t band_rows_;
};

class Packer {
 public:
  Packer(gpu::Backend& backend, const FrameFormat& input, const FrameFormat& output, const Colors& colors);

  // `original` is the picture before the shaders, and `given` the frame that it was made of.
  void run(const webgpu::Texture& picture, const webgpu::Texture& original, const backend::Storage& given,
           const backend::Storage& frame, backend::Tickets& tickets) const;

 private:
  gpu::Backend& backend_;
  bool has_same_layout_;
  shader::ShaderPtr shader_;
  std::shared_ptr<const webgpu::Pipeline> pipeline_;
};

}  // namespace wgx::video
