// Owning handles for webgpu.h's objects.
#pragma once

#include <webgpu.h>
#include <wgpu.h>

#include <memory>
#include <string_view>
#include <type_traits>

#include "webgpu/fork.hpp"

namespace wgx::webgpu {

template <auto Release>
struct Releaser {
  template <class T>
  void operator()(T* object) const {
    if (!is_forked) Release(object);
  }
};

// Objects are only ever released. To destroy a buffer that recorded commands use would abort the next submit.
template <class Raw, auto Release>
using Handle = std::unique_ptr<std::remove_pointer_t<Raw>, Releaser<Release>>;

using AdapterHandle = Handle<WGPUAdapter, wgpuAdapterRelease>;
using BindGroupHandle = Handle<WGPUBindGroup, wgpuBindGroupRelease>;
using BindGroupLayoutHandle = Handle<WGPUBindGroupLayout, wgpuBindGroupLayoutRelease>;
using BufferHandle = Handle<WGPUBuffer, wgpuBufferRelease>;
using CommandBufferHandle = Handle<WGPUCommandBuffer, wgpuCommandBufferRelease>;
using DeviceHandle = Handle<WGPUDevice, wgpuDeviceRelease>;
using EncoderHandle = Handle<WGPUCommandEncoder, wgpuCommandEncoderRelease>;
using InstanceHandle = Handle<WGPUInstance, wgpuInstanceRelease>;
using PassHandle = Handle<WGPUComputePassEncoder, wgpuComputePassEncoderRelease>;
using PipelineHandle = Handle<WGPUComputePipeline, wgpuComputePipelineRelease>;
using PipelineLayoutHandle = Handle<WGPUPipelineLayout, wgpuPipelineLayoutRelease>;
using QuerySetHandle = Handle<WGPUQuerySet, wgpuQuerySetRelease>;
using QueueHandle = Handle<WGPUQueue, wgpuQueueRelease>;
using SamplerHandle = Handle<WGPUSampler, wgpuSamplerRelease>;
using TextureHandle = Handle<WGPUTexture, wgpuTextureRelease>;
using TextureViewHandle = Handle<WGPUTextureView, wgpuTextureViewRelease>;
using ShaderHandle = Handle<WGPUShaderModule, wgpuShaderModuleRelease>;

inline WGPUStringView to_wgpu(std::string_view text) { return {text.data(), text.size()}; }

inline std::string_view from_wgpu(WGPUStringView text) {
  if (text.data == nullptr) return {};
  return text.length == WGPU_STRLEN ? std::string_view(text.data) : std::string_view(text.data, text.length);
}

inline BufferHandle share(WGPUBuffer buffer) {
  wgpuBufferAddRef(buffer);
  return BufferHandle(buffer);
}

}  // namespace wgx::webgpu
