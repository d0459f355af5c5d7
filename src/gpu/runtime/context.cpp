#include "gpu/runtime/context.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "core/fail.hpp"
#include "core/stop.hpp"
#include "platform/files.hpp"

namespace wgx::webgpu {
namespace {

constexpr std::array error_filters{WGPUErrorFilter_OutOfMemory, WGPUErrorFilter_Validation};

}  // namespace

Context::Context(const Adapter& adapter, Capabilities capabilities, const std::string& cache_dir)
    : api_(*adapter.api),
      capabilities_(std::move(capabilities)),
      adopted_(adapter.adopted != nullptr),
      shared_(adopted_) {
  refuse_after_fork();
  if (!cache_dir.empty()) cache_.emplace(platform::to_path(cache_dir) / "pipelines");
  if (adopted_) {
    api_.DeviceAddRef(adapter.adopted.get());
    device_ = own(adapter.adopted.get());
  } else {
    request_device(adapter);
  }
  watch_for_fork();
  queue_ = own(api_.DeviceGetQueue(device()));
  probe();
}

void Context::note_error(WGPUErrorType type, WGPUStringView message) {
  const std::scoped_lock lock(message_mutex_);
  if (error_.empty()) error_ = type == WGPUErrorType_OutOfMemory ? "Out of memory" : from_wgpu(message);
}

void Context::request_device(const Adapter& adapter) {
  const std::vector<WGPUFeatureName>& features = capabilities_.features;

  const auto on_loss = [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message, void* self, void*) {
    static_cast<Context*>(self)->end(DeviceStatus::lost, text("the device was lost: {}", from_wgpu(message)));
  };
  // Runtimes call this before the failing function returns, so it serves as an error scope that costs nothing.
  const auto on_error = [](const WGPUDevice*, WGPUErrorType type, WGPUStringView message, void* self, void*) {
    static_cast<Context*>(self)->note_error(type, message);
  };
  const WGPUDeviceDescriptor descriptor{
      .requiredFeatureCount = features.size(),
      .requiredFeatures = features.data(),
      .requiredLimits = &capabilities_.limits,
      .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_loss, .userdata1 = this},
      .uncapturedErrorCallbackInfo = {.callback = on_error, .userdata1 = this}};
  const auto on_device = [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message, void* self, void*) {
    Context& context = *static_cast<Context*>(self);
    context.device_ = context.own(device);
    context.error_ = from_wgpu(message);
  };
  api_.request_device(adapter.handle.get(), descriptor, cache_ ? &*cache_ : nullptr,
                      {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_device, .userdata1 = this});
  if (!device_) fail<NoDeviceError>("device", "cannot open {}: {}", adapter.info.name, error_);
}

void Context::require_open() const {
  refuse_after_fork();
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
  const std::scoped_lock alone(attempt_mutex_);
  require_open();
  take_error();
  {
    // An adopted device has the caller's callbacks, so its errors are caught in scopes.
    const auto pop = [](Context* self) {
      const auto on_error = [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView message, void* context,
                               void*) { static_cast<Context*>(context)->note_error(type, message); };
      for (std::size_t i = 0; i < error_filters.size(); ++i) {
        self->api_.DevicePopErrorScope(
            self->device(), {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_error, .userdata1 = self});
      }
    };
    const std::unique_ptr<Context, decltype(pop)> scopes(adopted_ ? this : nullptr, pop);
    if (scopes) {
      for (const WGPUErrorFilter filter : error_filters) api_.DevicePushErrorScope(device(), filter);
    }
    work();
  }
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
    check("make a buffer", [&] { buffer = own(api_.DeviceCreateBuffer(device(), &descriptor)); });
  } catch (const OutOfMemoryError&) {
    refuse_buffer(bytes);
  }
  return buffer;
}

void Context::refuse_buffer(std::uint64_t bytes) const {
  fail<OutOfMemoryError>("device", "{} is out of memory: it has no room for {} bytes", capabilities_.info.name, bytes);
}

void Context::probe() {
  if (!shared_) return require_open();
  // A buffer with no usage is always refused, and the reason tells whether the device is lost.
  const WGPUBufferDescriptor descriptor{.size = 4};
  attempt([&] { const BufferHandle refused = own(api_.DeviceCreateBuffer(device(), &descriptor)); });
}

void Context::poll() {
  probe();  // Polling a lost device may abort.
  api_.poll(device());
}

void Context::wait_until(const std::function<bool()>& done, bool stoppable) {
  // A blocking poll wakes tens of microseconds late, and holds a lock that other threads' submits need.
  // A software adapter needs the processors itself, so there the spinning is short.
  using std::chrono::microseconds;
  const microseconds spin(capabilities_.is_software() ? 20 : 100000);
  const auto start = std::chrono::steady_clock::now();
  while (!done()) {
    api_.yield();
    poll();
    const auto waited = std::chrono::duration_cast<microseconds>(std::chrono::steady_clock::now() - start);
    if (waited <= spin || done()) continue;
    if (stoppable) check_stop_while_waiting();
    std::this_thread::sleep_for(std::min(waited / 64, microseconds(2000)));
  }
  probe();
}

}  // namespace wgx::webgpu
