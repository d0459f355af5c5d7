// 1080p BGRA frames from memory to memory, through FrameFilter and through the loop that one would write first.
#include <webgpu.h>
#include <wgpu.h>

#include <cstring>
#include <deque>
#include <wgx/webgpu.hpp>

#include "inputs.hpp"

namespace bench {
namespace {

using Frame = std::vector<std::byte>;

constexpr std::size_t in_flight = 3;
// A stream's frames are not in a cache, so each side takes turns among several.
constexpr std::size_t buffers = 8;

constexpr const char* plain_edges = R"(
@group(0) @binding(0) var output: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var input: texture_2d<f32>;
fn at(xy: vec2i, x: i32, y: i32) -> vec4f { return textureLoad(input, clamp(xy + vec2i(x, y), vec2i(0), vec2i(textureDimensions(input)) - 1), 0); }
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
  let p = vec2i(id.xy);
  let x = at(p, 1, -1) + 2 * at(p, 1, 0) + at(p, 1, 1) - at(p, -1, -1) - 2 * at(p, -1, 0) - at(p, -1, 1);
  let y = at(p, -1, 1) + 2 * at(p, 0, 1) + at(p, 1, 1) - at(p, -1, -1) - 2 * at(p, 0, -1) - at(p, 1, -1);
  textureStore(output, p, vec4f(sqrt(x * x + y * y).rgb, at(p, 0, 0).a));
})";

struct Frames {
  explicit Frames(wgx::FrameSize size) : size(size), results(buffers, Frame(wgx::FrameFormat{size}.bytes())) {
    for (std::size_t i = 0; i < buffers; ++i) {
      Tensor dim = wgx::astype(wgx::uniform(results[0].size(), i) * 64, wgx::uint8);
      dim = wgx::where(wgx::arange(dim.size()) % 4 == 3, 255, dim);  // Opaque.
      dim.copy_to(std::span(reinterpret_cast<std::uint8_t*>(inputs.emplace_back(dim.size()).data()), dim.size()));
    }
  }

  // Of the first frame's first channel, along a diagonal.
  [[nodiscard]] bool are_edges() const {
    for (int k = 1; k < size.height - 1; ++k) {
      const auto at = [&](const Frame& frame, int x, int y) {
        return std::to_integer<int>(frame[std::size_t{4} * ((k + y) * size.width + k + x)]);
      };
      int gx = 0;
      int gy = 0;
      for (const int j : {-1, 0, 0, 1}) {
        gx += at(inputs[0], 1, j) - at(inputs[0], -1, j);
        gy += at(inputs[0], j, 1) - at(inputs[0], j, -1);
      }
      if (std::abs(at(results[0], 0, 0) - std::min(std::hypot(gx, gy), 255.0)) > 1) return false;
    }
    return true;
  }

  wgx::FrameSize size;
  std::vector<Frame> inputs;
  std::vector<Frame> results;
};

// Each call gives one frame and takes one.
Job filtered(wgx::FrameSize size) {
  struct State {
    Frames frames;
    wgx::FrameFilter filter;
    std::deque<wgx::PendingFrame> pending{};
    std::size_t count = 0;
  };
  const auto state = std::make_shared<State>(State{Frames(size), {{"edges"}, {size}}});
  const auto call = [state] {
    while (state->pending.size() < in_flight)
      state->pending.push_back(
          state->filter.submit(state->frames.inputs[(state->count + state->pending.size()) % buffers]));
    state->pending.front().take(state->frames.results[state->count++ % buffers]);
    state->pending.pop_front();
  };
  return {call, [=] { return call(), state->frames.are_edges(); },
          2.0 * static_cast<double>(state->frames.inputs[0].size())};
}

template <class T>
std::shared_ptr<T> own(T* handle, void (*release)(T*)) {
  return {handle, release};
}

// Writes the texture, runs one thread in each workgroup, waits, and reads. The width is a multiple of 64.
Job serial(wgx::FrameSize size) {
  const auto frames = std::make_shared<Frames>(size);
  // A device whose handle is out costs wgx more, so the other rows keep theirs.
  const wgx::Device owner(wgx::DeviceOptions{.device = wgx::default_device().info().id, .runtime = "wgpu"});
  WGPUDevice device = wgx::webgpu_device(owner);
  const auto queue = own(wgpuDeviceGetQueue(device), wgpuQueueRelease);
  const WGPUExtent3D extent{static_cast<std::uint32_t>(size.width), static_cast<std::uint32_t>(size.height), 1};
  const WGPUTexelCopyBufferLayout rows{0, 4 * extent.width, extent.height};
  const std::size_t bytes = frames->inputs[0].size();
  const auto texture = [&](WGPUTextureUsage usage) {
    const WGPUTextureDescriptor descriptor{.usage = usage,
                                           .dimension = WGPUTextureDimension_2D,
                                           .size = extent,
                                           .format = WGPUTextureFormat_RGBA8Unorm,
                                           .mipLevelCount = 1,
                                           .sampleCount = 1};
    return own(wgpuDeviceCreateTexture(device, &descriptor), wgpuTextureRelease);
  };
  const auto input = texture(WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst);
  const auto output = texture(WGPUTextureUsage_StorageBinding | WGPUTextureUsage_CopySrc);
  const WGPUBufferDescriptor readable{.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, .size = bytes};
  const auto staging = own(wgpuDeviceCreateBuffer(device, &readable), wgpuBufferRelease);

  WGPUShaderSourceWGSL wgsl{{nullptr, WGPUSType_ShaderSourceWGSL}, {plain_edges, WGPU_STRLEN}};
  const WGPUShaderModuleDescriptor source{.nextInChain = &wgsl.chain};
  const auto module = own(wgpuDeviceCreateShaderModule(device, &source), wgpuShaderModuleRelease);
  const WGPUComputePipelineDescriptor stage{.compute = {.module = module.get(), .entryPoint = {"main", WGPU_STRLEN}}};
  const auto pipeline = own(wgpuDeviceCreateComputePipeline(device, &stage), wgpuComputePipelineRelease);
  const auto layout = own(wgpuComputePipelineGetBindGroupLayout(pipeline.get(), 0), wgpuBindGroupLayoutRelease);
  const std::array views{own(wgpuTextureCreateView(output.get(), nullptr), wgpuTextureViewRelease),
                         own(wgpuTextureCreateView(input.get(), nullptr), wgpuTextureViewRelease)};
  const std::array entries{WGPUBindGroupEntry{.binding = 0, .textureView = views[0].get()},
                           WGPUBindGroupEntry{.binding = 1, .textureView = views[1].get()}};
  const WGPUBindGroupDescriptor group{.layout = layout.get(), .entryCount = entries.size(), .entries = entries.data()};
  const auto bindings = own(wgpuDeviceCreateBindGroup(device, &group), wgpuBindGroupRelease);

  const auto call = [=, owner = owner, count = std::make_shared<std::size_t>(0)] {
    const std::size_t turn = (*count)++ % buffers;
    const WGPUTexelCopyTextureInfo to{.texture = input.get(), .aspect = WGPUTextureAspect_All};
    wgpuQueueWriteTexture(queue.get(), &to, frames->inputs[turn].data(), bytes, &rows, &extent);
    const auto encoder = own(wgpuDeviceCreateCommandEncoder(device, nullptr), wgpuCommandEncoderRelease);
    const auto pass = own(wgpuCommandEncoderBeginComputePass(encoder.get(), nullptr), wgpuComputePassEncoderRelease);
    wgpuComputePassEncoderSetPipeline(pass.get(), pipeline.get());
    wgpuComputePassEncoderSetBindGroup(pass.get(), 0, bindings.get(), 0, nullptr);
    wgpuComputePassEncoderDispatchWorkgroups(pass.get(), extent.width, extent.height, 1);
    wgpuComputePassEncoderEnd(pass.get());
    const WGPUTexelCopyTextureInfo from{.texture = output.get(), .aspect = WGPUTextureAspect_All};
    const WGPUTexelCopyBufferInfo back{rows, staging.get()};
    wgpuCommandEncoderCopyTextureToBuffer(encoder.get(), &from, &back, &extent);
    const auto commands = own(wgpuCommandEncoderFinish(encoder.get(), nullptr), wgpuCommandBufferRelease);
    wgpuQueueSubmit(queue.get(), 1, std::array{commands.get()}.data());
    const auto ignore = [](WGPUMapAsyncStatus, WGPUStringView, void*, void*) {};
    wgpuBufferMapAsync(staging.get(), WGPUMapMode_Read, 0, bytes,
                       {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = ignore});
    wgpuDevicePoll(device, 1, nullptr);
    std::memcpy(frames->results[turn].data(), wgpuBufferGetConstMappedRange(staging.get(), 0, bytes), bytes);
    wgpuBufferUnmap(staging.get());
  };
  return {call, [=] { return call(), frames->are_edges(); }, 2.0 * static_cast<double>(bytes)};
}

}  // namespace

void add_video(std::vector<Workload>& list, const wgx::DeviceInfo& device) {
  if (device.backend == "cpu") return;
  const wgx::FrameSize size = device.kind == "software" ? wgx::FrameSize{128, 72} : wgx::FrameSize();
  const Shape shape{size.height, size.width, 4};
  list.push_back({"filter", "", shape, 100, [=] { return filtered(size); }});
  list.push_back({"filter_serial", "", shape, 10, [=] { return serial(size); }});
}

}  // namespace bench
