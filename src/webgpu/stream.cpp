#include "webgpu/stream.hpp"

#include "core/fail.hpp"

namespace wgx::webgpu {
namespace {

// A submit costs about as much as ten small dispatches.
constexpr std::size_t max_commands = 128;
// Work of this weight is worth a submit of its own while the GPU would otherwise run dry.
constexpr std::uint64_t heavy = std::uint64_t{32} << 20;
constexpr std::size_t max_bind_groups = 4096;
constexpr std::size_t uniform_alignment_words = 64;

}  // namespace

Stream::Stream(Context& context, const Memory& memory)
    : context_(context),
      memory_(memory),
      max_weight_(std::uint64_t{context.capabilities().info.kind == "discrete" ? 32U : 4U} << 30),
      uniform_buffer_(context.create_buffer((max_commands + 1) * max_parameter_bytes,
                                            WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst)) {}

std::uint64_t Stream::in_flight() const {
  const std::uint64_t finished = finished_;
  return submitted_ - finished;
}

WGPUBindGroup Stream::bind_group(const Pipeline& pipeline, std::span<const Binding> bindings) {
  const bool uniform = pipeline.signature.push_constant_bytes == 0;
  key_.assign(1, uniform ? 'u' : 'p');
  key_.append(reinterpret_cast<const char*>(&pipeline.signature.written), sizeof(pipeline.signature.written));
  for (const Binding& binding : bindings) {
    const std::array words{binding.buffer->id(), binding.offset, binding.bytes};
    key_.append(reinterpret_cast<const char*>(words.data()), sizeof(words));
  }
  if (const auto found = bind_groups_.find(key_); found != bind_groups_.end()) return found->second.get();

  std::vector<WGPUBindGroupEntry> entries;
  const auto add = [&](WGPUBuffer buffer, std::uint64_t offset, std::uint64_t bytes) {
    entries.push_back(
        {.binding = static_cast<std::uint32_t>(entries.size()), .buffer = buffer, .offset = offset, .size = bytes});
  };
  for (const Binding& binding : bindings) add(binding.buffer->handle(), binding.offset, binding.bytes);
  if (uniform) add(uniform_buffer_.get(), 0, max_parameter_bytes);
  const WGPUBindGroupDescriptor descriptor{
      .layout = pipeline.bindings, .entryCount = entries.size(), .entries = entries.data()};
  BindGroupHandle group;
  context_.check("bind buffers", [&] { group.reset(wgpuDeviceCreateBindGroup(context_.device(), &descriptor)); });
  return bind_groups_.emplace(key_, std::move(group)).first->second.get();
}

void Stream::dispatch(Dispatch dispatch) {
  const std::uint64_t rows =
      ceil_div(dispatch.workgroups, context_.capabilities().limits.maxComputeWorkgroupsPerDimension);
  Command command{
      .bindings = bind_group(*dispatch.pipeline, dispatch.bindings),
      .grid = {static_cast<std::uint32_t>(ceil_div(dispatch.workgroups, rows)), static_cast<std::uint32_t>(rows)},
      .timestamps = {dispatch.timestamps, dispatch.first_timestamp, dispatch.first_timestamp + 1}};
  uniforms_.resize(round_up(uniforms_.size(), uniform_alignment_words));
  std::vector<std::uint32_t>& words = dispatch.pipeline->signature.push_constant_bytes > 0 ? pushed_ : uniforms_;
  command.parameters = static_cast<std::uint32_t>(words.size());
  words.insert(words.end(), dispatch.parameters.begin(), dispatch.parameters.end());
  command.pipeline = std::move(dispatch.pipeline);
  commands_.push_back(std::move(command));
  ++dispatches;

  weight_ += dispatch.weight;
  if (weight_ >= heavy && in_flight() >= 2) context_.poll();
  if (commands_.size() >= max_commands || weight_ >= max_weight_ || (weight_ >= heavy && in_flight() < 2)) flush();
}

void Stream::copy(WGPUBuffer from, std::uint64_t from_offset, WGPUBuffer to, std::uint64_t to_offset,
                  std::uint64_t bytes) {
  const std::shared_ptr<WGPUBufferImpl> source = share(from);
  const std::shared_ptr<WGPUBufferImpl> destination = share(to);
  record([=](WGPUCommandEncoder encoder) {
    wgpuCommandEncoderCopyBufferToBuffer(encoder, source.get(), from_offset, destination.get(), to_offset, bytes);
  });
}

void Stream::clear(const Binding& range) {
  const std::shared_ptr<WGPUBufferImpl> buffer = share(range.buffer->handle());
  record([=](WGPUCommandEncoder encoder) {
    wgpuCommandEncoderClearBuffer(encoder, buffer.get(), range.offset, range.bytes);
  });
}

void Stream::record(std::function<void(WGPUCommandEncoder)> command) {
  commands_.push_back({std::move(command)});
  if (commands_.size() >= max_commands) flush();
}

void Stream::encode(WGPUCommandEncoder encoder) {
  PassHandle pass;
  const Command* previous = nullptr;  // The last dispatch of the pass.
  const auto end_pass = [&] {
    if (pass) wgpuComputePassEncoderEnd(pass.get());
    pass.reset();
    previous = nullptr;
  };
  for (const Command& command : commands_) {
    const bool timed = command.timestamps.querySet != nullptr;
    if (command.other || timed) end_pass();
    if (command.other) {
      command.other(encoder);
      continue;
    }
    const WGPUComputePassDescriptor descriptor{.timestampWrites = timed ? &command.timestamps : nullptr};
    if (!pass) pass.reset(wgpuCommandEncoderBeginComputePass(encoder, &descriptor));
    if (previous == nullptr || previous->pipeline != command.pipeline) {
      wgpuComputePassEncoderSetPipeline(pass.get(), command.pipeline->handle.get());
    }
    if (const std::uint32_t bytes = command.pipeline->signature.push_constant_bytes; bytes > 0) {
      wgpuComputePassEncoderSetBindGroup(pass.get(), 0, command.bindings, 0, nullptr);
      wgpuComputePassEncoderSetPushConstants(pass.get(), 0, bytes, &pushed_[command.parameters]);
    } else {
      const std::uint32_t offset = 4 * command.parameters;
      wgpuComputePassEncoderSetBindGroup(pass.get(), 0, command.bindings, 1, &offset);
    }
    wgpuComputePassEncoderDispatchWorkgroups(pass.get(), command.grid[0], command.grid[1], 1);
    previous = &command;
    if (timed) end_pass();
  }
  end_pass();
}

// Any error in wgpuQueueSubmit aborts the process, so everything that can fail is found out before it.
void Stream::submit() {
  if (before_submit) before_submit();
  EncoderHandle encoder;
  CommandBufferHandle commands;
  // A destroyed device shows itself here.
  context_.check("start commands", [&] { encoder.reset(wgpuDeviceCreateCommandEncoder(context_.device(), nullptr)); });
  context_.check("encode commands", [&] {
    encode(encoder.get());
    commands.reset(wgpuCommandEncoderFinish(encoder.get(), nullptr));
    // This lands after the last submit and before the next, so one buffer serves them all.
    if (!uniforms_.empty()) {
      wgpuQueueWriteBuffer(context_.queue(), uniform_buffer_.get(), 0, uniforms_.data(), 4 * uniforms_.size());
    }
  });
  WGPUCommandBuffer raw = commands.get();
  wgpuQueueSubmit(context_.queue(), 1, &raw);
  ++submitted_;
  ++submits;

  using Counter = decltype(finished_owner_);
  const auto on_done = [](WGPUQueueWorkDoneStatus, void* counter, void*) {
    ++**std::unique_ptr<Counter>(static_cast<Counter*>(counter));
  };
  wgpuQueueOnSubmittedWorkDone(
      context_.queue(),
      {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_done, .userdata1 = new Counter(finished_owner_)});
  if (after_submit) after_submit();
}

std::uint64_t Stream::flush() {
  try {
    if (!commands_.empty()) submit();
  } catch (const Error& error) {
    // Tensors have been promised these results, and would hold garbage.
    context_.end(DeviceStatus::lost, text("queued work could not run: {}", error.what()));
    discard();
    throw;
  }
  discard();
  return submitted_;
}

void Stream::discard() {
  commands_.clear();
  pushed_.clear();
  uniforms_.clear();
  weight_ = 0;
  const std::uint64_t freed = memory_.freed;
  if (freed != freed_before_ || bind_groups_.size() > max_bind_groups) bind_groups_.clear();
  freed_before_ = freed;
}

}  // namespace wgx::webgpu
