#include "gpu/runtime/staging.hpp"

#include "core/fail.hpp"

namespace wgx::webgpu {
namespace {

WGPUBufferUsage usage_for(const Context& context, WGPUMapMode mode) {
  if (mode == WGPUMapMode_Write) return WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc;
  return WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst |
         (context.capabilities().mappable_storage ? WGPUBufferUsage_Storage : 0);
}

}  // namespace

Staging::Staging(Context& context, std::uint64_t bytes, WGPUMapMode mode)
    : context_(context),
      buffer_(context.create_buffer(bytes, usage_for(context, mode))),
      id_(context.next_id()),
      bytes_(bytes),
      mode_(mode) {}

void Staging::request_map() {
  using Shared = decltype(state_);
  const auto on_answer = [](WGPUMapAsyncStatus status, WGPUStringView, void* state, void*) {
    **std::unique_ptr<Shared>(static_cast<Shared*>(state)) =
        status == WGPUMapAsyncStatus_Success ? State::mapped : State::failed;
  };
  context_.check("map a buffer", [&] {
    *state_ = State::pending;
    context_.api().BufferMapAsync(
        handle(), mode_, 0, bytes_,
        {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_answer, .userdata1 = new Shared(state_)});
  });
}

void Staging::unmap() {
  *state_ = State::failed;
  context_.check("unmap a buffer", [&] { context_.api().BufferUnmap(handle()); });
}

std::span<std::byte> Staging::memory() const {
  context_.wait_until([&] { return is_ready(); });
  if (*state_ != State::mapped) context_.end(DeviceStatus::lost, "the device could not map a buffer");
  context_.require_open();
  const Api& api = context_.api();
  void* start = mode_ == WGPUMapMode_Write ? api.BufferGetMappedRange(handle(), 0, bytes_)
                                           : const_cast<void*>(api.BufferGetConstMappedRange(handle(), 0, bytes_));
  if (start == nullptr) context_.end(DeviceStatus::lost, "the device could not map a buffer");
  context_.require_open();
  return {static_cast<std::byte*>(start), static_cast<std::size_t>(bytes_)};
}

}  // namespace wgx::webgpu
