// Owning handles for webgpu.h's objects.
#pragma once

#include <memory>
#include <string_view>
#include <type_traits>

#include "gpu/runtime/api.hpp"
#include "gpu/runtime/fork.hpp"

namespace wgx::webgpu {

// Objects are only ever released. To destroy a buffer that recorded commands use would abort the next submit.
template <class Raw>
struct Releaser;

template <class Raw>
using Handle = std::unique_ptr<std::remove_pointer_t<Raw>, Releaser<Raw>>;

#define WGX_HANDLE(alias, Type)                   \
  template <>                                     \
  struct Releaser<WGPU##Type> {                   \
    const Api* api = nullptr;                     \
    void operator()(WGPU##Type object) const {    \
      if (!is_forked) api->Type##Release(object); \
    }                                             \
  };                                              \
  using alias##Handle = Handle<WGPU##Type>;
WGX_HANDLE(Adapter, Adapter)
WGX_HANDLE(BindGroup, BindGroup)
WGX_HANDLE(BindGroupLayout, BindGroupLayout)
WGX_HANDLE(Buffer, Buffer)
WGX_HANDLE(CommandBuffer, CommandBuffer)
WGX_HANDLE(Device, Device)
WGX_HANDLE(Encoder, CommandEncoder)
WGX_HANDLE(Instance, Instance)
WGX_HANDLE(Pass, ComputePassEncoder)
WGX_HANDLE(Pipeline, ComputePipeline)
WGX_HANDLE(PipelineLayout, PipelineLayout)
WGX_HANDLE(QuerySet, QuerySet)
WGX_HANDLE(Queue, Queue)
WGX_HANDLE(Sampler, Sampler)
WGX_HANDLE(Shader, ShaderModule)
WGX_HANDLE(Texture, Texture)
WGX_HANDLE(TextureView, TextureView)
#undef WGX_HANDLE

template <class Raw>
Handle<Raw> own(const Api& api, Raw object) {
  return {object, {&api}};
}

inline WGPUStringView to_wgpu(std::string_view text) { return {text.data(), text.size()}; }

inline std::string_view from_wgpu(WGPUStringView text) {
  if (text.data == nullptr) return {};
  return text.length == WGPU_STRLEN ? std::string_view(text.data) : std::string_view(text.data, text.length);
}

inline BufferHandle share(const Api& api, WGPUBuffer buffer) {
  api.BufferAddRef(buffer);
  return own(api, buffer);
}

}  // namespace wgx::webgpu
