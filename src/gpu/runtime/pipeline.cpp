#include "gpu/runtime/pipeline.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "gpu/runtime/guard.hpp"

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
  const bool uniform = signature.immediate_bytes == 0;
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
  cached = create_layout(entries);
  return cached.get();
}

std::shared_ptr<const Pipeline> Pipelines::compile(const std::string& key, std::string name, std::string source,
                                                   std::size_t buffers, std::size_t parameter_words,
                                                   std::uint32_t written) {
  const auto bytes = static_cast<std::uint32_t>(4 * parameter_words);
  if (bytes > max_parameter_bytes) {
    fail<LimitError>("compile", "{} has {} bytes of parameters, and the limit is {}", name, bytes, max_parameter_bytes);
  }
  if (guard_ != nullptr) {
    source = guard_->instrument(source, name, buffers);
    written |= 1U << buffers++;
  }
  const bool immediate = bytes <= context_.capabilities().immediate_bytes;
  const Signature signature{static_cast<std::uint32_t>(buffers), written, immediate ? bytes : 0};
  source += immediate ? "\nvar<immediate> p: Parameters;\n"
                      : text("\n@group(0) @binding({}) var<uniform> p: Parameters;\n", buffers);
  auto pipeline =
      std::make_shared<Pipeline>(Pipeline{std::move(name), std::move(source), signature, binding_layout(signature)});

  const std::string error = build(key, pipeline, "main", guard_ != nullptr ? Trust::checked : Trust::own);
  if (!error.empty()) fail<ShaderError>("compile", "{} did not compile: {}", pipeline->name, error);
  return pipeline;
}

std::shared_ptr<const Pipeline> Pipelines::compile(const std::string& key, const CustomKernel& kernel,
                                                   Complaint& complaint) {
  using Kind = CustomKernel::Slot::Kind;
  auto pipeline = std::make_shared<Pipeline>(Pipeline{.name = kernel.name, .source = kernel.source});
  pipeline->id = context_.next_id();
  pipeline->workgroup_size = kernel.workgroup_size;
  pipeline->reports = kernel.reports;
  pipeline->dynamic_uniforms =
      std::cmp_less_equal(std::ranges::count(kernel.slots, Kind::uniform, &CustomKernel::Slot::kind),
                          context_.capabilities().limits.maxDynamicUniformBuffersPerPipelineLayout);
  // Only then need a device be able to filter float32.
  const bool samples = std::ranges::count(kernel.slots, Kind::sampler, &CustomKernel::Slot::kind) > 0;
  std::vector<WGPUBindGroupLayoutEntry> entries(kernel.slots.size());
  for (std::uint32_t i = 0; i < entries.size(); ++i) {
    const CustomKernel::Slot& slot = kernel.slots[i];
    WGPUBindGroupLayoutEntry& entry = entries[i] = {.binding = i, .visibility = WGPUShaderStage_Compute};
    entry.buffer.minBindingSize = slot.least_bytes;
    switch (slot.kind) {
      case Kind::read: entry.buffer.type = WGPUBufferBindingType_ReadOnlyStorage; break;
      case Kind::written: entry.buffer.type = WGPUBufferBindingType_Storage; break;
      case Kind::texture:
        entry.texture = {.sampleType = samples ? WGPUTextureSampleType_Float : WGPUTextureSampleType_UnfilterableFloat,
                         .viewDimension = WGPUTextureViewDimension_2D};
        break;
      case Kind::storage_texture:
        entry.storageTexture = {nullptr, WGPUStorageTextureAccess_WriteOnly, slot.format, WGPUTextureViewDimension_2D};
        break;
      case Kind::sampler: entry.sampler.type = WGPUSamplerBindingType_Filtering; break;
      case Kind::uniform:
        entry.buffer.type = WGPUBufferBindingType_Uniform;
        entry.buffer.hasDynamicOffset = pipeline->dynamic_uniforms ? 1 : 0;
    }
  }
  pipeline->own_bindings = create_layout(entries);
  pipeline->bindings = pipeline->own_bindings.get();
  const std::string error = build(key, pipeline, kernel.entry, Trust::none);
  if (error.empty()) return pipeline;
  complaint = context_.api().complaint(error);
  return nullptr;
}

std::optional<Complaint> Pipelines::complaint(std::string_view source) {
  const std::string error = context_.attempt([&] { create_module(source, Trust::none); });
  return error.empty() ? std::nullopt : std::optional(context_.api().complaint(error));
}

BindGroupLayoutHandle Pipelines::create_layout(std::span<const WGPUBindGroupLayoutEntry> entries) {
  const WGPUBindGroupLayoutDescriptor descriptor{.entryCount = entries.size(), .entries = entries.data()};
  BindGroupLayoutHandle layout;
  context_.check("lay out bindings", [&] {
    layout = context_.own(context_.api().DeviceCreateBindGroupLayout(context_.device(), &descriptor));
  });
  return layout;
}

ShaderHandle Pipelines::create_module(std::string_view source, Trust trust) {
  return context_.own(context_.api().create_module(context_.device(), context_.capabilities(), source, trust));
}

std::string Pipelines::build(const std::string& key, const std::shared_ptr<Pipeline>& pipeline, std::string_view entry,
                             Trust trust) {
  std::string error = context_.attempt([&] {
    const ShaderHandle module = create_module(pipeline->source, trust);

    const WGPUPipelineLayoutDescriptor layout_descriptor{.bindGroupLayoutCount = 1,
                                                         .bindGroupLayouts = &pipeline->bindings,
                                                         .immediateSize = pipeline->signature.immediate_bytes};
    const PipelineLayoutHandle layout =
        context_.own(context_.api().DeviceCreatePipelineLayout(context_.device(), &layout_descriptor));

    const WGPUComputePipelineDescriptor descriptor{.layout = layout.get(),
                                                   .compute = {nullptr, module.get(), to_wgpu(entry)}};
    pipeline->handle = context_.own(context_.api().DeviceCreateComputePipeline(context_.device(), &descriptor));
  });
  if (!error.empty()) return error;
  ++compiles;
  log_message(LogLevel::debug, "compiled " + pipeline->name);

  if (cache_.size() >= max_cached) {
    cache_.erase(std::ranges::min_element(cache_, {}, [](const auto& kept) { return kept.second.last_use; }));
  }
  cache_[key] = {pipeline, ++clock_};
  return "";
}

}  // namespace wgx::webgpu
