#include "webgpu/pipeline.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace wgx::webgpu {
namespace {

constexpr std::size_t max_cached = 2048;

}  // namespace

std::shared_ptr<const Pipeline> Pipelines::find(const std::string& key) {
  const auto found = cache_.find(key);
  if (found == cache_.end()) return nullptr;
  found->second.last_use = ++clock_;
  return found->second.pipeline;
}

// Layouts are explicit, since an automatic one drops variables that the kernel does not use.
WGPUBindGroupLayout Pipelines::binding_layout(const Signature& signature) {
  const bool uniform = signature.push_constant_bytes == 0;
  BindGroupLayoutHandle& cached = layouts_[{signature.buffers, signature.written, uniform}];
  if (cached) return cached.get();

  std::vector<WGPUBindGroupLayoutEntry> entries;
  const auto add = [&](WGPUBufferBindingLayout buffer) {
    entries.push_back({.binding = static_cast<std::uint32_t>(entries.size()),
                       .visibility = WGPUShaderStage_Compute,
                       .buffer = buffer});
  };
  for (std::uint32_t i = 0; i < signature.buffers; ++i) {
    const bool written = ((signature.written >> i) & 1U) != 0;
    add({.type = written ? WGPUBufferBindingType_Storage : WGPUBufferBindingType_ReadOnlyStorage});
  }
  if (uniform) add({.type = WGPUBufferBindingType_Uniform, .hasDynamicOffset = 1});
  const WGPUBindGroupLayoutDescriptor descriptor{.entryCount = entries.size(), .entries = entries.data()};
  BindGroupLayoutHandle layout;
  context_.check("lay out bindings",
                 [&] { layout.reset(wgpuDeviceCreateBindGroupLayout(context_.device(), &descriptor)); });
  cached = std::move(layout);
  return cached.get();
}

std::shared_ptr<const Pipeline> Pipelines::compile(const std::string& key, std::string name, std::string source,
                                                   std::size_t buffers, std::size_t parameter_words,
                                                   std::uint32_t written) {
  const auto bytes = static_cast<std::uint32_t>(4 * parameter_words);
  if (bytes > max_parameter_bytes) {
    fail<LimitError>("compile", "{} has {} bytes of parameters, and the limit is {}", name, bytes, max_parameter_bytes);
  }
  const bool pushed = bytes <= context_.capabilities().push_constant_bytes;
  const Signature signature{static_cast<std::uint32_t>(buffers), written, pushed ? bytes : 0};
  source += pushed ? "\nvar<push_constant> p: Parameters;\n"
                   : text("\n@group(0) @binding({}) var<uniform> p: Parameters;\n", buffers);
  auto pipeline =
      std::make_shared<Pipeline>(Pipeline{std::move(name), std::move(source), signature, binding_layout(signature)});

  const std::string error = context_.attempt([&] {
    const WGPUShaderSourceWGSL wgsl{.chain = {.sType = WGPUSType_ShaderSourceWGSL}, .code = to_wgpu(pipeline->source)};
    const WGPUShaderModuleDescriptor module_descriptor{.nextInChain = &wgsl.chain};
    const ShaderHandle module(wgpuDeviceCreateShaderModule(context_.device(), &module_descriptor));

    const WGPUPushConstantRange range{WGPUShaderStage_Compute, 0, bytes};
    const WGPUPipelineLayoutExtras extras{{.sType = static_cast<WGPUSType>(WGPUSType_PipelineLayoutExtras)}, 1, &range};
    const WGPUPipelineLayoutDescriptor layout_descriptor{.nextInChain = pushed ? &extras.chain : nullptr,
                                                         .bindGroupLayoutCount = 1,
                                                         .bindGroupLayouts = &pipeline->bindings};
    const PipelineLayoutHandle layout(wgpuDeviceCreatePipelineLayout(context_.device(), &layout_descriptor));

    const WGPUComputePipelineDescriptor descriptor{.layout = layout.get(),
                                                   .compute = {.module = module.get(), .entryPoint = to_wgpu("main")}};
    pipeline->handle.reset(wgpuDeviceCreateComputePipeline(context_.device(), &descriptor));
  });
  if (!error.empty()) fail<ShaderError>("compile", "{} did not compile: {}", pipeline->name, error);
  ++compiles;
  log_message(LogLevel::debug, "compiled " + pipeline->name);

  if (cache_.size() >= max_cached) {
    cache_.erase(std::ranges::min_element(cache_, {}, [](const auto& entry) { return entry.second.last_use; }));
  }
  cache_[key] = {pipeline, ++clock_};
  return pipeline;
}

}  // namespace wgx::webgpu
