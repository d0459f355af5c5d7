// Falling back to the CPU, and going on after a lost device.
#include <webgpu.h>

#include <thread>
#include <wgx/webgpu.hpp>

#include "support/shaders.hpp"

namespace test {
namespace {

using GpuRecovery = OnWebGpu;

TEST_F(GpuRecovery, WithNoMemoryHostInputsRunOnTheCpu) {
  const wgx::Device small(wgx::DeviceOptions{.device = "gpu", .max_memory_bytes = 4096});
  wgx::set_default_device(small);
  const Warnings warnings;
  Floats data(5000, -1);
  EXPECT_EQ(wgx::run("abs", {{"data", data}}).to_vector<float>(), Floats(5000, 1));
  EXPECT_TRUE(holds(wgx::pipe(data).then("abs").then("reduce_sum").run(), {5000}));
  const auto outcomes = wgx::run_batch("reduce_sum", {{{"data", data}}, {{"data", Floats{1, 2}}}});
  EXPECT_TRUE(holds(outcomes[0].results(), {-5000}));
  EXPECT_TRUE(holds(outcomes[1].results(), {3}));
  wgx::run_kernel(doubling, {data}, {.cpu = double_on_cpu});
  EXPECT_EQ(data, Floats(5000, -2));
  EXPECT_EQ(small.counters().fallbacks, 4);
  EXPECT_CONTAINS(warnings.text(), "abs | reduce_sum runs on the CPU, because");
  EXPECT_CONTAINS(warnings.text(), "cap is 4096");

  EXPECT_RAISES(OutOfMemoryError, "", wgx::run_kernel(doubling, {data}));
  EXPECT_RAISES(OutOfMemoryError, "", wgx::run("add", {{"a", wgx::ones(1)}, {"b", data}}));
  EXPECT_EQ(small.counters().fallbacks, 4);
}

TEST_F(GpuRecovery, ThePolicyCanForbidIt) {
  const wgx::Device strict(
      wgx::DeviceOptions{.device = "gpu", .max_memory_bytes = 4096, .fallback = wgx::Fallback::never});
  EXPECT_RAISES(OutOfMemoryError, "", wgx::run("abs", {{"data", Floats(5000)}}, {.device = strict}));
}

TEST_F(GpuRecovery, AUsersMistakeNeverFallsBack) {
  Floats data{1};
  const auto work = counted([&] {
    EXPECT_RAISES(ShaderError, "nope",
                  wgx::run_kernel(shader(in_place, "data[i] = nope;"), {data}, {.cpu = double_on_cpu}));
    EXPECT_RAISES(ArgumentError, "'x'", wgx::run_kernel(doubling, {{"x", data}}, {.cpu = double_on_cpu}));
    EXPECT_RAISES(ShapeError, "", wgx::run("add", {{"a", Floats(2)}, {"b", Floats(3)}}));
  });
  EXPECT_EQ(work.fallbacks, 0);
  EXPECT_EQ(data[0], 1);
}

TEST_F(GpuRecovery, WithNoAdapterACpuFunctionRuns) {
#ifdef __APPLE__
  const wgx::Device none(wgx::DeviceOptions{.device = "auto", .graphics_api = wgx::GraphicsApi::d3d12});
#else
  const wgx::Device none(wgx::DeviceOptions{.device = "auto", .graphics_api = wgx::GraphicsApi::metal});
#endif
  const Warnings warnings;
  Floats data{1};
  wgx::Kernel(doubling, {.device = none, .cpu = double_on_cpu})({data});
  EXPECT_EQ(data[0], 2);
  EXPECT_EQ(none.counters().fallbacks, 1);
  EXPECT_CONTAINS(warnings.text(), "adapter");
  EXPECT_RAISES(NoDeviceError, "adapter", wgx::run_kernel(doubling, {data}, {.device = none}));
}

TEST_F(GpuRecovery, ADeviceThatIsDestroyedInTheMiddleOfAPipe) {
  const wgx::Device device(gpu_options());
  wgx::set_default_device(device);
  const Warnings warnings;
  const wgx::Kernel kernel(doubling, {.cpu = double_on_cpu});
  Tensor old = wgx::asarray(Floats{1, 2});
  const auto destroy = [&](const Tensor& x) {
    if (x.device() == device) wgpuDeviceDestroy(wgx::webgpu_device(device));
    return x;
  };
  EXPECT_TRUE(holds(wgx::pipe(Floats{1, 2}).then(kernel).then(destroy).then("scan").run(), {2, 6}));
  EXPECT_CONTAINS(warnings.text(), "lost");
  EXPECT_EQ(device.status(), wgx::DeviceStatus::lost);
  EXPECT_RAISES(DeviceLostError, "lost", old.to_vector<float>());
  EXPECT_RAISES(DeviceLostError, "lost", kernel({old}));

  Floats data{5};
  kernel({data});
  EXPECT_EQ(data[0], 10);
  const wgx::Counters counters = device.counters();
  EXPECT_EQ(std::tuple(counters.compiles, counters.dispatches, counters.fallbacks), std::tuple(1U, 1U, 1U));
  EXPECT_RAISES(DeviceLostError, "lost", wgx::compute(old + 1));
}

TEST_F(GpuRecovery, ABatchGoesOnAfterALoss) {
  const wgx::Device device(gpu_options());
  const Warnings warnings;
  std::vector<wgx::Inputs> items;
  items.reserve(30);
  for (int i = 0; i < 30; ++i) items.push_back({{"a", counting(100)}, {"b", i}});
  const auto destroy = [&](std::size_t done, std::size_t) {
    if (done == 3) wgpuDeviceDestroy(wgx::webgpu_device(device));
  };
  const auto outcomes = wgx::run_batch("add", items, {.progress = destroy, .device = device});
  for (int i = 0; i < 30; ++i)
    EXPECT_EQ(outcomes[i].results().to_vector<float>(), counting(100, static_cast<float>(i)));
  EXPECT_GT(device.counters().fallbacks, 0);
  EXPECT_GT(device.counters().dispatches, 0);
}

TEST_F(GpuRecovery, WaitingThreadsWake) {
  const wgx::Device device(gpu_options());
  const wgx::Kernel slow(shader(in_place, "for (var k = 0; k < 30000; k++) { data[i] = sin(data[i]) + 1; }"),
                         {.device = device});
  Tensor x = wgx::zeros(1024, {.device = device});
  WGPUDevice handle = wgx::webgpu_device(device);
  for (int i = 0; i < 20; ++i) slow({x});
  const std::uint64_t before = device.counters().submits;
  const auto wait_for_ever = [&](bool reads) {
    if (reads) static_cast<void>(x.to_vector<float>());
    for (;;) device.synchronize();
  };
  // wgpu-native aborts if the caller destroys a device during a submit. Only the read makes one.
  std::array<std::future<void>, 2> readers{std::async(std::launch::async, wait_for_ever, true)};
  while (device.counters().submits == before) std::this_thread::yield();
  readers[1] = std::async(std::launch::async, wait_for_ever, false);
  wgpuDeviceDestroy(handle);
  for (std::future<void>& reader : readers) EXPECT_RAISES(DeviceLostError, "lost", reader.get());
  EXPECT_TRUE(holds(wgx::ones(2, {.device = device}) + 1, {2, 2}));
}

}  // namespace
}  // namespace test
