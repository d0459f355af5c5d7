/// Sharing a device and its buffers with your own WebGPU code. Link wgx::webgpu, so that both use one wgpu-native.
/// docs/devices.md has the rules.
#pragma once

#include "wgx/tensor.hpp"

// As webgpu.h declares them.
using WGPUAdapter = struct WGPUAdapterImpl*;
using WGPUBuffer = struct WGPUBufferImpl*;
using WGPUDevice = struct WGPUDeviceImpl*;

namespace wgx {

/// A Device that works on yours, within its limits and features, and takes a reference to it. `adapter`, which may be
/// null, gives it its name and its tuning; without it, shaders have a software adapter's limits. Options that choose an
/// adapter mean nothing here.
WGX_API Device adopt_device(WGPUDevice device, WGPUAdapter adapter = nullptr, const DeviceOptions& options = {});

/// Opens the device, and gives its handle. That is good until it is closed or lost, unless you add a reference.
WGX_API WGPUDevice webgpu_device(const Device& device);

/// A tensor over your buffer, with no copy, which takes a reference to it. The buffer is of `device`, has the usages
/// Storage, CopySrc and CopyDst, and holds the tensor's bytes rounded up to 16. It must not be mapped or destroyed.
WGX_API Tensor wrap_buffer(WGPUBuffer buffer, DType dtype, const Shape& shape, const Device& device);

/// Makes `x` dense data that no other tensor shares, submits the work for it, and gives its buffer. That is good while
/// `x` keeps it, unless you add a reference.
WGX_API WGPUBuffer webgpu_buffer(Tensor& x);

}  // namespace wgx
