#include "wgx/webgpu.hpp"

#include "device/device_options.hpp"
#include "device/device_state.hpp"
#include "gpu/kernels/backend.hpp"
#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"
#include "tensor/access.hpp"

namespace wgx {
namespace {

// There, a handle of wgx's is none of the program's own binding.
void refuse_in_browser(std::string_view function) {
  if (webgpu::linked_runtime().name() == "browser")
    fail<ArgumentError>(function, "in a browser, a device cannot be shared");
}

BackendPtr open_gpu(const Device& device, std::string_view function) {
  refuse_in_browser(function);
  if (is_cpu(device)) fail<ArgumentError>(function, "the CPU back end is not a WebGPU device");
  BackendPtr backend = open(device);
  if (&gpu::Backend::of(*backend).runtime().context().api() != &webgpu::linked_runtime()) {
    fail<ArgumentError>(function,
                        "only the wgpu-native that wgx links can be shared; give the device the runtime wgpu, as with "
                        "WGX_RUNTIME=wgpu");
  }
  return backend;
}

}  // namespace

Device adopt_device(WGPUDevice device, WGPUAdapter adapter, const DeviceOptions& options) {
  refuse_in_browser("adopt_device");
  if (device == nullptr) fail<ArgumentError>("adopt_device", "the device is null");
  DeviceOptions named = options;
  named.device = "gpu";
  return detail::Access::device(std::make_shared<detail::DeviceState>(
      with_environment(named), std::make_unique<const webgpu::Adapter>(webgpu::adopt(device, adapter))));
}

WGPUDevice webgpu_device(const Device& device) {
  const BackendPtr backend = open_gpu(device, "webgpu_device");
  webgpu::Context& context = gpu::Backend::of(*backend).runtime().context();
  context.share();
  return context.device();
}

Tensor wrap_buffer(WGPUBuffer buffer, DType dtype, const Shape& shape, const Device& device) {
  constexpr std::string_view function = "wrap_buffer";
  if (buffer == nullptr) fail<ArgumentError>(function, "the buffer is null");
  check_shape(shape, function);
  const BackendPtr backend = open_gpu(device, function);
  std::shared_ptr<backend::Storage> storage;
  schedule::with_device(*backend, [&] { storage = gpu::Backend::of(*backend).runtime().wrap(buffer, dtype, shape); });
  return wrap(schedule::over(backend, storage, {dtype, shape}));
}

WGPUBuffer webgpu_buffer(Tensor& x) {
  node_of(x, "webgpu_buffer")->backend->runtime().require_open();
  const BackendPtr backend = open_gpu(x.device(), "webgpu_buffer");
  NodePtr& node = detail::Access::node(x);
  schedule::require_value(*node, "webgpu_buffer");
  node = schedule::writable(node);
  schedule::check_indices(node);
  schedule::with_device(*backend, [&] {
    gpu::Backend::of(*backend).runtime().share(node->storage);
    gpu::Backend::of(*backend).runtime().flush();
  });
  return webgpu::Buffer::of(*node->storage).handle();
}

}  // namespace wgx
