#include "webgpu/context.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "core/fail.hpp"

namespace wgx::webgpu {

Context::Context(const Adapter& adapter, Capabilities capabilities) : capabilities_(std::move(capabilities)) {
  std::vector<WGPUFeatureName> features;
  if (capabilities_.timestamps) features.push_back(WGPUFeatureName_TimestampQuery);
  if (capabilities_.push_constant_bytes > 0) {
    features.push_back(static_cast<WGPUFeatureName>(WGPUNativeFeature_PushConstants));
  }
  if (capabilities_.mappable_storage) {
    features.push_back(static_cast<WGPUFeatureName>(WGPUNativeFeature_MappablePrimaryBuffers));
  }
  WGPUNativeLimits native{.chain = {.sType = static_cast<WGPUSType>(WGPUSType_NativeLimits)},
                          .maxPushConstantSize = capabilities_.push_constant_bytes,
                          .maxNonSamplerBindings = WGPU_LIMIT_U32_UNDEFINED};
  WGPULimits limits = capabilities_.limits;
  limits.nextInChain = &native.chain;

  const auto on_loss = [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message, void* self, void*) {
    static_cast<Context*>(self)->end(DeviceStatus::lost, text("the device was lost: {}", from_wgpu(message)));
  };
  // wgpu-native calls this before the failing function returns, so it serves as an error scope that costs nothing.
  const auto on_error = [](const WGPUDevice*, WGPUErrorType, WGPUStringView message, void* self, void*) {
    auto& context = *static_cast<Context*>(self);
    const std::scoped_lock lock(context.message_mutex_);
    if (context.error_.empty()) context.error_ = from_wgpu(message);
  };
  const WGPUDeviceDescriptor descriptor{
      .requiredFeatureCount = features.size(),
      .requiredFeatures = features.data(),
      .requiredLimits = &limits,
      .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_loss, .userdata1 = this},
      .uncapturedErrorCallbackInfo = {.callback = on_error, .userdata1 = this}};
  const auto on_device = [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message, void* self, void*) {
    static_cast<Context*>(self)->device_.reset(device);
    static_cast<Context*>(self)->error_ = from_wgpu(message);
  };
  wgpuAdapterRequestDevice(adapter.handle.get(), &descriptor,
                           {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_device, .userdata1 = this});
  if (!device_) fail<NoDeviceError>("device", "cannot open {}: {}", adapter.info.name, error_);
  queue_.reset(wgpuDeviceGetQueue(device()));
}

void Context::require_open() const {
  if (status_ == DeviceStatus::open) return;
  const std::scoped_lock lock(message_mutex_);
  fail<DeviceLostError>("device", "{} ({})", end_reason_, capabilities_.info.name);
}

void Context::end(DeviceStatus status, std::string_view reason) {
  const std::scoped_lock lock(message_mutex_);
  if (status_ != DeviceStatus::open) return;
  end_reason_ = reason;
  status_ = status;
}

std::string Context::attempt(const std::function<void()>& work) {
  const auto take_error = [&] {
    const std::scoped_lock lock(message_mutex_);
    return std::exchange(error_, {});
  };
  require_open();
  take_error();
  work();
  std::string error = take_error();
  // wgpu reports both of these as validation errors.
  if (error.find("device is lost") != std::string::npos) end(DeviceStatus::lost, "the device was lost");
  require_open();
  if (error.find("Not enough memory left") != std::string::npos || error.find("ut of memory") != std::string::npos) {
    fail<OutOfMemoryError>("device", "{} is out of memory", capabilities_.info.name);
  }
  return error;
}

void Context::check(std::string_view what, const std::function<void()>& work) {
  const std::string error = attempt(work);
  if (!error.empty()) fail<Error>("device", "WebGPU refused to {}: {}", what, error);
}

BufferHandle Context::create_buffer(std::uint64_t bytes, WGPUBufferUsage usage) {
  const WGPUBufferDescriptor descriptor{.usage = usage, .size = bytes};
  BufferHandle buffer;
  try {
    check("make a buffer", [&] { buffer.reset(wgpuDeviceCreateBuffer(device(), &descriptor)); });
  } catch (OutOfMemoryError& error) {
    reword(error, text("{}: it has no room for {} bytes", error.what(), bytes));
    throw;
  }
  return buffer;
}

void Context::poll() const {
  require_open();  // Polling a lost device aborts.
  wgpuDevicePoll(device(), 0, nullptr);
}

void Context::wait_until(const std::function<bool()>& done) const {
  // A blocking poll wakes tens of microseconds late, and holds a lock that other threads' submits need.
  // A software adapter needs the processors itself, so there the spinning is short.
  using std::chrono::microseconds;
  const microseconds spin(capabilities_.info.kind == "software" ? 20 : 100000);
  const auto start = std::chrono::steady_clock::now();
  while (!done()) {
    poll();
    const auto waited = std::chrono::duration_cast<microseconds>(std::chrono::steady_clock::now() - start);
    if (waited > spin && !done()) std::this_thread::sleep_for(std::min(waited / 64, microseconds(2000)));
  }
}

}  // namespace wgx::webgpu
