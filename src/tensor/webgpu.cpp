#include "wgx/webgpu.hpp"

#include "gpu/backend.hpp"
#include "graph/schedule.hpp"
#include "tensor/device_options.hpp"
#include "tensor/device_state.hpp"

namespace wgx {
namespace {

BackendPtr open_gpu(const Device& device, std::string_view function) {
  if (is_cpu(device)) fail<ArgumentError>(function, "the CPU back end is not a WebGPU device");
  return open(device);
}

}  // namespace

Device adopt_device(WGPUDevice device, WGPUAdapter adapter, const DeviceOptions& options) {
  if (device == nullptr) fail<ArgumentError>("adopt_device", "the device is null");
  DeviceOptions named = options;
  named.device = "gpu";
  return detail::Access::device(std::make_shared<detail::DeviceState>(
      with_environment(named), std::make_unique<const webgpu::Adapter>(webgpu::adopt(device, adapter))));
}

WGPUDevice webgpu_device(const Device& device) {
  const BackendPtr backend = open_gpu(device, "webgpu_device");
  webgpu::Context& context = gpu::Backend::of(*backend).context();
  context.share();
  return context.device();
}

Tensor wrap_buffer(WGPUBuffer buffer, DType dtype, const Shape& shape, const Device& device) {
  constexpr std::string_view function = "wrap_buffer";
  if (buffer == nullptr) fail<ArgumentError>(function, "the buffer is null");
  check_shape(shape, function);
  if ((wgpuBufferGetUsage(buffer) & webgpu::storage_usage) != webgpu::storage_usage)
    fail<ArgumentError>(function, "the buffer needs the usages Storage, CopySrc and CopyDst");
  const std::uint64_t bytes = element_count(shape) * itemsize(dtype);
  const std::uint64_t needed = round_up(std::max<std::uint64_t>(bytes, 1), 16);
  if (wgpuBufferGetSize(buffer) < needed) {
    fail<ShapeError>(function, "{} of shape {} needs a buffer of {} bytes, a multiple of 16, and this one has {}",
                     dtype, shape, needed, wgpuBufferGetSize(buffer));
  }
  const BackendPtr backend = open_gpu(device, function);
  std::shared_ptr<backend::Storage> storage;
  graph::with_device(*backend, [&] { storage = gpu::Backend::of(*backend).wrap(buffer, bytes); });
  return wrap(graph::over(backend, storage, dtype, shape));
}

WGPUBuffer webgpu_buffer(Tensor& x) {
  node_of(x, "webgpu_buffer")->backend->require_open();
  const BackendPtr backend = open_gpu(x.device(), "webgpu_buffer");
  NodePtr& node = detail::Access::node(x);
  graph::make_writable(node);
  graph::check_indices(node);
  graph::with_device(*backend, [&] {
    node->storage->external = true;
    gpu::Backend::of(*backend).flush();
  });
  return webgpu::Buffer::of(*node->storage).handle();
}

}  // namespace wgx
