// From webgpu.h's structs to the browser's descriptors.
#include "gpu/runtime/browser/objects.hpp"

#include "gpu/runtime/pipeline.hpp"

namespace wgx::webgpu::browser {
namespace {

// The browser's memory is not ours, so a mapped buffer has a copy.
struct Buffer final : Part {
  using Part::Part;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  // The collector would free it only much later. What has been submitted still runs.
  ~Buffer() override { js.call<void>("destroy"); }

  [[nodiscard]] val mapped() const { return val::global("Uint8Array").new_(js.call<val>("getMappedRange")); }
  [[nodiscard]] val view() const { return val(emscripten::typed_memory_view(copy.size(), copy.data())); }

  std::vector<std::uint8_t> copy;
  WGPUMapMode copied_for = WGPUMapMode_None;
};

struct Texture final : Object {
  using Object::Object;
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture() override { js.call<void>("destroy"); }
};

// A texture's view, or a bind group. It keeps what it uses from being destroyed.
struct Holder final : Object {
  using Object::Object;

  std::vector<std::shared_ptr<void>> held;
};

const val& js(auto handle) { return object_of(handle).js; }
double number(std::uint64_t whole) { return static_cast<double>(whole); }
val text_of(WGPUStringView text) { return val(std::string(from_wgpu(text))); }

template <class Raw>
Raw made(val object) {
  return handle_of<Raw>(new Object(std::move(object)));
}

val list_of(const auto* items, std::size_t count, auto convert) {
  val list = val::array();
  for (std::size_t i = 0; i < count; ++i) list.set(i, convert(items[i]));
  return list;
}

val format_name(WGPUTextureFormat format) {
  for (const char* name : {"rgba8unorm", "rgba16float", "rgba32float"}) {
    if (texture_format(name) == format) return val(name);
  }
  return val::undefined();
}

val layout_entry(const WGPUBindGroupLayoutEntry& entry) {
  val result = record({{"binding", entry.binding}, {"visibility", entry.visibility}});
  if (const WGPUBufferBindingType type = entry.buffer.type; type != WGPUBufferBindingType_BindingNotUsed) {
    const char* name = type == WGPUBufferBindingType_Uniform   ? "uniform"
                       : type == WGPUBufferBindingType_Storage ? "storage"
                                                               : "read-only-storage";
    result.set("buffer", record({{"type", name},
                                 {"hasDynamicOffset", entry.buffer.hasDynamicOffset},
                                 {"minBindingSize", entry.buffer.minBindingSize}}));
  } else if (entry.sampler.type != WGPUSamplerBindingType_BindingNotUsed) {
    result.set("sampler", val::object());
  } else if (entry.texture.sampleType != WGPUTextureSampleType_BindingNotUsed) {
    result.set("texture",
               record({{"sampleType",
                        entry.texture.sampleType == WGPUTextureSampleType_Float ? "float" : "unfilterable-float"}}));
  } else {
    result.set("storageTexture", record({{"format", format_name(entry.storageTexture.format)}}));
  }
  return result;
}

void bind_makers(Api& api) {
  api.DeviceCreateBindGroupLayout = [](WGPUDevice device, const WGPUBindGroupLayoutDescriptor* given) {
    return made<WGPUBindGroupLayout>(
        checked_call(device, "createBindGroupLayout",
                     record({{"entries", list_of(given->entries, given->entryCount, layout_entry)}})));
  };
  api.DeviceCreatePipelineLayout = [](WGPUDevice device, const WGPUPipelineLayoutDescriptor* given) {
    const val layouts = list_of(given->bindGroupLayouts, given->bindGroupLayoutCount, js<WGPUBindGroupLayout>);
    return made<WGPUPipelineLayout>(
        js(device).call<val>("createPipelineLayout", record({{"bindGroupLayouts", layouts}})));
  };
  api.DeviceCreateComputePipeline = [](WGPUDevice device, const WGPUComputePipelineDescriptor* given) {
    const val stage =
        record({{"module", js(given->compute.module)}, {"entryPoint", text_of(given->compute.entryPoint)}});
    return made<WGPUComputePipeline>(
        checked_call(device, "createComputePipeline", record({{"layout", js(given->layout)}, {"compute", stage}})));
  };
  api.DeviceCreateBindGroup = [](WGPUDevice device, const WGPUBindGroupDescriptor* given) {
    auto group = std::make_unique<Holder>(val());
    const val entries = list_of(given->entries, given->entryCount, [&](const WGPUBindGroupEntry& entry) {
      if (entry.buffer != nullptr) group->held.push_back(reference_to(entry.buffer));
      if (entry.textureView != nullptr) group->held.push_back(reference_to(entry.textureView));
      return record(
          {{"binding", entry.binding},
           {"resource", entry.buffer != nullptr
                            ? record({{"buffer", js(entry.buffer)}, {"offset", entry.offset}, {"size", entry.size}})
                        : entry.sampler != nullptr ? js(entry.sampler)
                                                   : js(entry.textureView)}});
    });
    group->js = js(device).call<val>("createBindGroup", record({{"layout", js(given->layout)}, {"entries", entries}}));
    return handle_of<WGPUBindGroup>(group.release());
  };
  api.DeviceCreateQuerySet = [](WGPUDevice device, const WGPUQuerySetDescriptor* given) {
    return made<WGPUQuerySet>(
        checked_call(device, "createQuerySet", record({{"type", "timestamp"}, {"count", given->count}})));
  };
  api.DeviceCreateSampler = [](WGPUDevice device, const WGPUSamplerDescriptor* given) {
    const char* filter = given->magFilter == WGPUFilterMode_Linear ? "linear" : "nearest";
    return made<WGPUSampler>(
        js(device).call<val>("createSampler", record({{"magFilter", filter}, {"minFilter", filter}})));
  };
  api.DeviceCreateTexture = [](WGPUDevice device, const WGPUTextureDescriptor* given) {
    const val size = record({{"width", given->size.width}, {"height", given->size.height}});
    return handle_of<WGPUTexture>(new Texture(
        checked_call(device, "createTexture",
                     record({{"usage", given->usage}, {"size", size}, {"format", format_name(given->format)}}))));
  };
  api.TextureCreateView = [](WGPUTexture texture, const WGPUTextureViewDescriptor*) {
    auto view = std::make_unique<Holder>(js(texture).call<val>("createView"));
    view->held.push_back(reference_to(texture));
    return handle_of<WGPUTextureView>(view.release());
  };
}

// wgx maps only whole buffers.
void bind_buffers(Api& api) {
  api.DeviceCreateBuffer = [](WGPUDevice device, const WGPUBufferDescriptor* given) {
    return handle_of<WGPUBuffer>(new Buffer(
        checked_call(device, "createBuffer", record({{"usage", given->usage}, {"size", given->size}})), device));
  };
  api.BufferMapAsync = [](WGPUBuffer buffer, WGPUMapMode mode, std::size_t, std::size_t,
                          WGPUBufferMapCallbackInfo answer) {
    answer_later(object_of<Part>(buffer), js(buffer).call<val>("mapAsync", number(mode)), [answer](bool is_mapped) {
      answer.callback(is_mapped ? WGPUMapAsyncStatus_Success : WGPUMapAsyncStatus_Error, {}, answer.userdata1,
                      answer.userdata2);
    });
    return WGPUFuture();
  };
  api.BufferGetMappedRange = [](WGPUBuffer handle, std::size_t, std::size_t size) -> void* {
    auto& buffer = object_of<Buffer>(handle);
    buffer.copy.resize(size);
    buffer.copied_for = WGPUMapMode_Write;
    return buffer.copy.data();
  };
  api.BufferGetConstMappedRange = [](WGPUBuffer handle, std::size_t, std::size_t size) -> const void* {
    auto& buffer = object_of<Buffer>(handle);
    if (buffer.js["mapState"].as<std::string>() != "mapped") return nullptr;
    buffer.copy.resize(size);
    if (std::exchange(buffer.copied_for, WGPUMapMode_Read) == WGPUMapMode_None)
      buffer.view().call<void>("set", buffer.mapped());
    return buffer.copy.data();
  };
  api.BufferUnmap = [](WGPUBuffer handle) {
    auto& buffer = object_of<Buffer>(handle);
    const bool is_written = std::exchange(buffer.copied_for, WGPUMapMode_None) == WGPUMapMode_Write;
    if (is_written && buffer.js["mapState"].as<std::string>() == "mapped")
      buffer.mapped().call<void>("set", buffer.view());
    buffer.js.call<void>("unmap");
  };
}

void bind_commands(Api& api) {
  api.DeviceCreateCommandEncoder = [](WGPUDevice device, const WGPUCommandEncoderDescriptor*) {
    return made<WGPUCommandEncoder>(js(device).call<val>("createCommandEncoder"));
  };
  api.CommandEncoderBeginComputePass = [](WGPUCommandEncoder encoder, const WGPUComputePassDescriptor* given) {
    val descriptor = val::object();
    if (const WGPUPassTimestampWrites* times = given->timestampWrites) {
      descriptor.set("timestampWrites", record({{"querySet", js(times->querySet)},
                                                {"beginningOfPassWriteIndex", times->beginningOfPassWriteIndex},
                                                {"endOfPassWriteIndex", times->endOfPassWriteIndex}}));
    }
    return made<WGPUComputePassEncoder>(js(encoder).call<val>("beginComputePass", descriptor));
  };
  api.CommandEncoderClearBuffer = [](WGPUCommandEncoder encoder, WGPUBuffer buffer, std::uint64_t offset,
                                     std::uint64_t size) {
    js(encoder).call<void>("clearBuffer", js(buffer), number(offset), number(size));
  };
  api.CommandEncoderCopyBufferToBuffer = [](WGPUCommandEncoder encoder, WGPUBuffer from, std::uint64_t from_offset,
                                            WGPUBuffer to, std::uint64_t to_offset, std::uint64_t size) {
    js(encoder).call<void>("copyBufferToBuffer", js(from), number(from_offset), js(to), number(to_offset),
                           number(size));
  };
  api.CommandEncoderResolveQuerySet = [](WGPUCommandEncoder encoder, WGPUQuerySet queries, std::uint32_t first,
                                         std::uint32_t count, WGPUBuffer to, std::uint64_t offset) {
    js(encoder).call<void>("resolveQuerySet", js(queries), first, count, js(to), number(offset));
  };
  api.CommandEncoderFinish = [](WGPUCommandEncoder encoder, const WGPUCommandBufferDescriptor*) {
    return made<WGPUCommandBuffer>(js(encoder).call<val>("finish"));
  };
  api.ComputePassEncoderSetPipeline = [](WGPUComputePassEncoder pass, WGPUComputePipeline pipeline) {
    js(pass).call<void>("setPipeline", js(pipeline));
  };
  api.ComputePassEncoderSetBindGroup = [](WGPUComputePassEncoder pass, std::uint32_t index, WGPUBindGroup group,
                                          std::size_t count, const std::uint32_t* offsets) {
    js(pass).call<void>("setBindGroup", index, js(group), list_of(offsets, count, number));
  };
  api.ComputePassEncoderDispatchWorkgroups = [](WGPUComputePassEncoder pass, std::uint32_t x, std::uint32_t y,
                                                std::uint32_t z) {
    js(pass).call<void>("dispatchWorkgroups", x, y, z);
  };
  api.ComputePassEncoderEnd = [](WGPUComputePassEncoder pass) { js(pass).call<void>("end"); };
}

void bind_queue(Api& api) {
  api.DeviceGetQueue = [](WGPUDevice device) { return handle_of<WGPUQueue>(new Part(js(device)["queue"], device)); };
  api.QueueWriteBuffer = [](WGPUQueue queue, WGPUBuffer buffer, std::uint64_t offset, const void* data,
                            std::size_t size) {
    js(queue).call<void>("writeBuffer", js(buffer), number(offset),
                         val(emscripten::typed_memory_view(size, static_cast<const std::uint8_t*>(data))));
  };
  api.QueueSubmit = [](WGPUQueue queue, std::size_t count, const WGPUCommandBuffer* commands) {
    script().call<void>("submit", js(object_of<Part>(queue).device.get()),
                        list_of(commands, count, js<WGPUCommandBuffer>));
  };
  api.QueueOnSubmittedWorkDone = [](WGPUQueue queue, WGPUQueueWorkDoneCallbackInfo answer) {
    answer_later(object_of<Part>(queue), js(queue).call<val>("onSubmittedWorkDone"), [answer](bool is_done) {
      answer.callback(is_done ? WGPUQueueWorkDoneStatus_Success : WGPUQueueWorkDoneStatus_Error, {}, answer.userdata1,
                      answer.userdata2);
    });
    return WGPUFuture();
  };
}

}  // namespace

val record(std::initializer_list<Field> fields) {
  val result = val::object();
  for (const auto& [name, value] : fields) result.set(name, value);
  return result;
}

val checked_call(WGPUDevice device, const char* method, const val& descriptor) {
  const val result = script().call<val>("make", js(device), val(method), descriptor).await();
  if (!result["error"].isUndefined()) {
    const WGPUUncapturedErrorCallbackInfo& tell = object_of<Device>(device).on_error;
    tell.callback(&device, result["isFull"].as<bool>() ? WGPUErrorType_OutOfMemory : WGPUErrorType_Validation,
                  to_wgpu(result["error"].as<std::string>()), tell.userdata1, tell.userdata2);
  }
  return result["object"];
}

void bind_objects(Api& api) {
  const auto count_references = [](auto... functions) { ((*functions = release), ...); };
  count_references(&api.AdapterRelease, &api.BindGroupLayoutRelease, &api.BindGroupRelease, &api.BufferRelease,
                   &api.CommandBufferRelease, &api.CommandEncoderRelease, &api.ComputePassEncoderRelease,
                   &api.ComputePipelineRelease, &api.PipelineLayoutRelease, &api.QuerySetRelease, &api.QueueRelease,
                   &api.SamplerRelease, &api.ShaderModuleRelease, &api.TextureRelease, &api.TextureViewRelease);
  api.BufferAddRef = add_reference;
  bind_makers(api);
  bind_buffers(api);
  bind_commands(api);
  bind_queue(api);
}

}  // namespace wgx::webgpu::browser
