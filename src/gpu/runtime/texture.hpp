// Textures and samplers, for frame filters. The caller of a constructor holds the device's mutex.
#pragma once

#include "gpu/runtime/stream.hpp"

namespace wgx::webgpu {

// Kernels can read and write it. It starts as zeros.
class Texture {
 public:
  // For `format`, see texture_format().
  Texture(std::shared_ptr<Memory> memory, std::uint32_t width, std::uint32_t height, std::string_view format);
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture() { ++memory_->freed; }

  [[nodiscard]] Stream::View view() const { return {id_, view_.get(), nullptr}; }

 private:
  std::shared_ptr<Memory> memory_;
  std::uint64_t id_;
  TextureHandle texture_;
  TextureViewHandle view_;
};

// Bilinear, and clamped at the edges.
class Sampler {
 public:
  explicit Sampler(Context& context);

  [[nodiscard]] Stream::View view() const { return {id_, nullptr, sampler_.get()}; }

 private:
  std::uint64_t id_;
  SamplerHandle sampler_;
};

}  // namespace wgx::webgpu
