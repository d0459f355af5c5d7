// A device and buffers that the caller's own WebGPU code uses too.
#include <webgpu.h>
#include <wgpu.h>

#include <cstring>
#include <wgx/webgpu.hpp>

#include "support/shaders.hpp"

namespace test {
namespace {

template <class Raw>
using Owned = std::unique_ptr<std::remove_pointer_t<Raw>, void (*)(Raw)>;

// With no callbacks, so that any error which wgx lets through ends the process.
class GpuSharing : public testing::Test {
 protected:
  void SetUp() override {
    WGPUInstanceExtras extras{.chain = {.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras)},
                              .backends = WGPUInstanceBackend_Primary};
    const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
    instance.reset(wgpuCreateInstance(&descriptor));
    const auto keep = [](auto /*status*/, auto handle, WGPUStringView, void* owner, void*) {
      static_cast<Owned<decltype(handle)>*>(owner)->reset(handle);
    };
    wgpuInstanceRequestAdapter(instance.get(), nullptr,
                               {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = keep, .userdata1 = &adapter});
    ASSERT_NE(adapter, nullptr);
    wgpuAdapterRequestDevice(adapter.get(), nullptr,
                             {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = keep, .userdata1 = &device});
    ASSERT_NE(device, nullptr);
    queue.reset(wgpuDeviceGetQueue(device.get()));
  }

  [[nodiscard]] Owned<WGPUBuffer> buffer(std::uint64_t bytes, WGPUBufferUsage usage) const {
    const WGPUBufferDescriptor descriptor{.usage = usage, .size = bytes};
    return {wgpuDeviceCreateBuffer(device.get(), &descriptor), wgpuBufferRelease};
  }

  // Its first four floats, without wgx.
  [[nodiscard]] Floats read(WGPUBuffer from) const {
    const auto staging = buffer(16, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
    const Owned<WGPUCommandEncoder> encoder(wgpuDeviceCreateCommandEncoder(device.get(), nullptr),
                                            wgpuCommandEncoderRelease);
    wgpuCommandEncoderCopyBufferToBuffer(encoder.get(), from, 0, staging.get(), 0, 16);
    const Owned<WGPUCommandBuffer> commands(wgpuCommandEncoderFinish(encoder.get(), nullptr), wgpuCommandBufferRelease);
    wgpuQueueSubmit(queue.get(), 1, std::array{commands.get()}.data());
    const auto ignore = [](WGPUMapAsyncStatus, WGPUStringView, void*, void*) {};
    wgpuBufferMapAsync(staging.get(), WGPUMapMode_Read, 0, 16,
                       {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = ignore});
    wgpuDevicePoll(device.get(), 1, nullptr);
    Floats values(4);
    std::memcpy(values.data(), wgpuBufferGetConstMappedRange(staging.get(), 0, 16), 16);
    return values;
  }

  static constexpr WGPUBufferUsage storage =
      WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;

  Owned<WGPUInstance> instance{nullptr, wgpuInstanceRelease};
  Owned<WGPUAdapter> adapter{nullptr, wgpuAdapterRelease};
  Owned<WGPUDevice> device{nullptr, wgpuDeviceRelease};
  Owned<WGPUQueue> queue{nullptr, wgpuQueueRelease};
};

TEST_F(GpuSharing, KernelsWriteTheCallersBuffer) {
  const wgx::Device adopted = wgx::adopt_device(device.get(), adapter.get());
  EXPECT_EQ(wgx::webgpu_device(adopted), device.get());
  const auto own = buffer(16, storage);
  wgpuQueueWriteBuffer(queue.get(), own.get(), 0, counting(4).data(), 16);
  Tensor x = wgx::wrap_buffer(own.get(), wgx::float32, 4, adopted);
  wgx::run_kernel(doubling, {x});
  EXPECT_EQ(read(own.get()), (Floats{0, 2, 4, 6}));
  EXPECT_EQ(adopted.counters().bytes_uploaded, 0);

  Tensor sums = wgx::cumsum(x) + 1;
  EXPECT_EQ(read(wgx::webgpu_buffer(sums)), (Floats{1, 3, 7, 13}));
}

TEST_F(GpuSharing, TensorsOverOneBufferShareIt) {
  const wgx::Device adopted = wgx::adopt_device(device.get(), adapter.get());
  const auto own = buffer(32, storage);
  wgpuQueueWriteBuffer(queue.get(), own.get(), 0, counting(4).data(), 16);
  Tensor x = wgx::wrap_buffer(own.get(), wgx::float32, 4, adopted);
  const Tensor same = wgx::wrap_buffer(own.get(), wgx::float32, 4, adopted);
  EXPECT_RAISES(ArgumentError, "still holds", wgx::wrap_buffer(own.get(), wgx::float32, 8, adopted));
  x.assign({wgx::Slice{}}, wgx::flip(same, 0));
  EXPECT_EQ(x.to_vector<float>(), (Floats{3, 2, 1, 0}));

  const Tensor again = wgx::wrap_buffer(wgx::webgpu_buffer(x), wgx::float32, 4, adopted);
  x.assign({wgx::Slice{}}, wgx::flip(again, 0));
  EXPECT_EQ(x.to_vector<float>(), counting(4));
}

TEST_F(GpuSharing, AnUnknownAdapterGetsTheGuardsForMesa) {
  std::string exits;
  for (int n = 0; n < 100; ++n) exits += "data[i] += 1; if (i == " + std::to_string(n) + ") { return; }";
  Floats data(100);
  EXPECT_RAISES(ShaderError, "no adapter was given",
                wgx::run_kernel(shader(in_place, exits), {data}, {.device = wgx::adopt_device(device.get())}));
}

TEST_F(GpuSharing, MistakesAreErrors) {
  const wgx::Device adopted = wgx::adopt_device(device.get());
  Floats data{1};
  EXPECT_RAISES(ShaderError, "nope", wgx::run_kernel(shader(in_place, "data[i] = nope;"), {data}, {.device = adopted}));
  EXPECT_RAISES(Error, "16", wgx::wrap_buffer(buffer(16, storage).get(), wgx::float32, 5, adopted));
  EXPECT_RAISES(ArgumentError, "CopySrc",
                wgx::wrap_buffer(buffer(16, WGPUBufferUsage_Storage).get(), wgx::float32, 4, adopted));
  EXPECT_RAISES(ArgumentError, "null", wgx::adopt_device(nullptr));
  wgx::run_kernel(doubling, {data}, {.device = adopted});
  EXPECT_EQ(data[0], 2);
}

TEST_F(GpuSharing, ADestroyedDeviceStaysLost) {
  const wgx::Device adopted = wgx::adopt_device(device.get());
  const Tensor x = wgx::asarray(counting(4), {.device = adopted});
  wgpuDeviceDestroy(device.get());
  EXPECT_RAISES(DeviceLostError, "lost", x.to_vector<float>());
  EXPECT_RAISES(DeviceLostError, "lost", wgx::asarray(counting(4), {.device = adopted}));
}

}  // namespace
}  // namespace test
