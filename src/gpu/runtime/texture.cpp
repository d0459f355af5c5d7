#include "gpu/runtime/texture.hpp"

namespace wgx::webgpu {

Texture::Texture(std::shared_ptr<Memory> memory, std::uint32_t width, std::uint32_t height, std::string_view format)
    : memory_(std::move(memory)), id_(memory_->context->next_id()) {
  Context& context = *memory_->context;
  const WGPUTextureDescriptor descriptor{.usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_StorageBinding,
                                         .dimension = WGPUTextureDimension_2D,
                                         .size = {width, height, 1},
                                         .format = texture_format(format),
                                         .mipLevelCount = 1,
                                         .sampleCount = 1};
  context.check("make a texture",
                [&] { texture_ = context.own(context.api().DeviceCreateTexture(context.device(), &descriptor)); });
  context.check("view a texture",
                [&] { view_ = context.own(context.api().TextureCreateView(texture_.get(), nullptr)); });
}

Sampler::Sampler(Context& context) : id_(context.next_id()) {
  const WGPUSamplerDescriptor descriptor{.addressModeU = WGPUAddressMode_ClampToEdge,
                                         .addressModeV = WGPUAddressMode_ClampToEdge,
                                         .addressModeW = WGPUAddressMode_ClampToEdge,
                                         .magFilter = WGPUFilterMode_Linear,
                                         .minFilter = WGPUFilterMode_Linear,
                                         .mipmapFilter = WGPUMipmapFilterMode_Nearest,
                                         .lodMaxClamp = 32,
                                         .maxAnisotropy = 1};
  context.check("make a sampler",
                [&] { sampler_ = context.own(context.api().DeviceCreateSampler(context.device(), &descriptor)); });
}

}  // namespace wgx::webgpu
