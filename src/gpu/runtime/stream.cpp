#include "gpu/runtime/stream.hpp"

#include <cstring>

#include "core/fail.hpp"

namespace wgx::webgpu {
namespace {

// A submit costs about as much as ten small dispatches.
constexpr std::size_t max_commands = 128;
// Work of this weight is worth a submit of its own while the GPU would otherwise run dry.
constexpr std::uint64_t heavy = std::uint64_t{32} << 20;
// A fast GPU does this much in the time that the host takes to queue a command. Behind lighter ones it runs dry anyway,
// and each submit only holds the host up.
constexpr std::uint64_t weight_to_keep_pace = std::uint64_t{4} << 20;
constexpr std::size_t max_bind_groups = 4096;
constexpr std::size_t uniform_alignment = 256;
// What may wait for a submit, one more launch, and the padding of its uniforms.
constexpr std::uint64_t uniform_buffer_bytes = 3 * Stream::max_uniform_bytes;

}  // namespace

Stream::Stream(Context& context, const Memory& memory)
    : context_(context),
      memory_(memory),
      max_weight_(std::uint64_t{context.capabilities().info.kind == "discrete" ? 32U : 4U} << 30),
      uniform_buffer_(context.create_buffer(uniform_buffer_bytes, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst)) {}

std::uint64_t Stream::in_flight() const {
  const std::uint64_t finished = finished_;
  return submitted_ - finished;
}

std::uint32_t Stream::add_uniform(std::span<const std::byte> bytes) {
  const std::size_t offset = round_up(uniforms_.size(), uniform_alignment);
  uniforms_.resize(offset + round_up(bytes.size(), 4));
  std::memcpy(&uniforms_[offset], bytes.data(), bytes.size());
  return static_cast<std::uint32_t>(offset);
}

void Stream::bind(WGPUBindGroupEntry entry, std::uint64_t id) {
  entry.binding = static_cast<std::uint32_t>(entries_.size());
  entries_.push_back(entry);
  const std::array words{id, entry.offset, entry.size};
  key_.append(reinterpret_cast<const char*>(words.data()), sizeof(words));
}

void Stream::start_bind_group(std::uint64_t layout, std::span<const Binding> bindings) {
  key_.assign(reinterpret_cast<const char*>(&layout), sizeof(layout));
  entries_.clear();
  for (const auto& [buffer, offset, bytes] : bindings)
    bind({.buffer = buffer->handle(), .offset = offset, .size = bytes}, buffer->id());
}

WGPUBindGroup Stream::bind_group(const Pipeline& pipeline) {
  if (const auto found = bind_groups_.find(key_); found != bind_groups_.end()) return found->second.get();
  const WGPUBindGroupDescriptor descriptor{
      .layout = pipeline.bindings, .entryCount = entries_.size(), .entries = entries_.data()};
  BindGroupHandle group;
  context_.check("bind buffers",
                 [&] { group = context_.own(context_.api().DeviceCreateBindGroup(context_.device(), &descriptor)); });
  return bind_groups_.emplace(key_, std::move(group)).first->second.get();
}

void Stream::add(Command command, std::span<const Binding> bindings, std::uint64_t weight) {
  command.bindings = bind_group(*command.pipeline);
  command.arguments = static_cast<std::uint32_t>(arguments_.size()) - command.first_argument;
  commands_.push_back(std::move(command));
  ++dispatches;

  weight_ += weight;
  const bool is_heavy = weight_ >= heavy + commands_.size() * weight_to_keep_pace;
  if (is_heavy && in_flight() >= 2) context_.poll();
  // The caller's own commands on a buffer must not overtake these.
  const bool external = std::ranges::any_of(bindings, [](const Binding& binding) { return binding.buffer->external; });
  if (external || commands_.size() >= max_commands || uniforms_.size() >= Stream::max_uniform_bytes ||
      weight_ >= max_weight_ || (is_heavy && in_flight() < 2))
    flush();
}

void Stream::dispatch(Dispatch dispatch) {
  const std::uint64_t rows =
      ceil_div(dispatch.workgroups, context_.capabilities().limits.maxComputeWorkgroupsPerDimension);
  const auto first_argument = static_cast<std::uint32_t>(arguments_.size());
  const Signature& signature = dispatch.pipeline->signature;
  start_bind_group(signature.written, dispatch.bindings);
  if (signature.immediate_bytes > 0) {
    arguments_.insert(arguments_.end(), dispatch.parameters.begin(), dispatch.parameters.end());
  } else {
    arguments_.push_back(add_uniform(std::as_bytes(dispatch.parameters)));
    bind({.buffer = uniform_buffer_.get(), .size = max_parameter_bytes}, 0);
  }
  add({.pipeline = std::move(dispatch.pipeline),
       .first_argument = first_argument,
       .grid = {static_cast<std::uint32_t>(ceil_div(dispatch.workgroups, rows)), static_cast<std::uint32_t>(rows), 1},
       .timestamps = dispatch.timestamps},
      dispatch.bindings, dispatch.weight);
}

void Stream::dispatch(Launch launch) {
  const auto first_argument = static_cast<std::uint32_t>(arguments_.size());
  start_bind_group(launch.pipeline->id << 32U, launch.bindings);
  for (const View& view : launch.views) bind({.sampler = view.sampler, .textureView = view.texture}, view.id);
  for (const std::span<const std::byte> uniform : launch.uniforms) {
    std::uint32_t offset = add_uniform(uniform);
    if (launch.pipeline->dynamic_uniforms) arguments_.push_back(std::exchange(offset, 0));
    bind({.buffer = uniform_buffer_.get(), .offset = offset, .size = round_up(uniform.size(), 16)}, 0);
  }
  add({.pipeline = std::move(launch.pipeline),
       .first_argument = first_argument,
       .grid = launch.grid,
       .timestamps = launch.timestamps},
      launch.bindings, launch.weight);
}

void Stream::copy(WGPUBuffer from, std::uint64_t from_offset, WGPUBuffer to, std::uint64_t to_offset,
                  std::uint64_t bytes) {
  const std::shared_ptr<WGPUBufferImpl> source = share(context_.api(), from);
  const std::shared_ptr<WGPUBufferImpl> destination = share(context_.api(), to);
  record([=](const Api& api, WGPUCommandEncoder encoder) {
    api.CommandEncoderCopyBufferToBuffer(encoder, source.get(), from_offset, destination.get(), to_offset, bytes);
  });
}

void Stream::clear(const Binding& range) {
  const std::shared_ptr<WGPUBufferImpl> buffer = share(context_.api(), range.buffer->handle());
  record([=](const Api& api, WGPUCommandEncoder encoder) {
    api.CommandEncoderClearBuffer(encoder, buffer.get(), range.offset, range.bytes);
  });
}

void Stream::record(Encode command) {
  commands_.push_back({std::move(command)});
  if (commands_.size() >= max_commands) flush();
}

void Stream::encode(WGPUCommandEncoder encoder) {
  PassHandle pass;
  const Command* previous = nullptr;  // The last dispatch of the pass.
  const auto end_pass = [&] {
    if (pass) context_.api().ComputePassEncoderEnd(pass.get());
    pass.reset();
    previous = nullptr;
  };
  for (const Command& command : commands_) {
    const bool timed = command.timestamps.querySet != nullptr;
    if (command.other || timed) end_pass();
    if (command.other) {
      command.other(context_.api(), encoder);
      continue;
    }
    const WGPUComputePassDescriptor descriptor{.timestampWrites = timed ? &command.timestamps : nullptr};
    if (!pass) pass = context_.own(context_.api().CommandEncoderBeginComputePass(encoder, &descriptor));
    if (previous == nullptr || previous->pipeline != command.pipeline) {
      context_.api().ComputePassEncoderSetPipeline(pass.get(), command.pipeline->handle.get());
    }
    const std::uint32_t* arguments = arguments_.data() + command.first_argument;
    if (const std::uint32_t bytes = command.pipeline->signature.immediate_bytes; bytes > 0) {
      context_.api().ComputePassEncoderSetBindGroup(pass.get(), 0, command.bindings, 0, nullptr);
      context_.api().ComputePassEncoderSetImmediates(pass.get(), 0, arguments, bytes);
    } else {
      context_.api().ComputePassEncoderSetBindGroup(pass.get(), 0, command.bindings, command.arguments, arguments);
    }
    context_.api().ComputePassEncoderDispatchWorkgroups(pass.get(), command.grid[0], command.grid[1], command.grid[2]);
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
  context_.check("start commands", [&] {
    encoder = context_.own(context_.api().DeviceCreateCommandEncoder(context_.device(), nullptr));
  });
  context_.check("encode commands", [&] {
    encode(encoder.get());
    commands = context_.own(context_.api().CommandEncoderFinish(encoder.get(), nullptr));
    // This lands after the last submit and before the next, so one buffer serves them all.
    if (!uniforms_.empty()) {
      context_.api().QueueWriteBuffer(context_.queue(), uniform_buffer_.get(), 0, uniforms_.data(), uniforms_.size());
    }
  });
  context_.probe();
  WGPUCommandBuffer raw = commands.get();
  context_.check("submit commands", [&] { context_.api().QueueSubmit(context_.queue(), 1, &raw); });
  ++submitted_;
  ++submits;

  using Counter = decltype(finished_owner_);
  const auto on_done = [](WGPUQueueWorkDoneStatus, WGPUStringView, void* counter, void*) {
    ++**std::unique_ptr<Counter>(static_cast<Counter*>(counter));
  };
  context_.api().QueueOnSubmittedWorkDone(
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
  arguments_.clear();
  uniforms_.clear();
  weight_ = 0;
  const std::uint64_t freed = memory_.freed;
  if (freed != freed_before_ || bind_groups_.size() > max_bind_groups) bind_groups_.clear();
  freed_before_ = freed;
}

}  // namespace wgx::webgpu
