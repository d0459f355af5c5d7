// Going on after a lost device.
#include <thread>

#include "device/open.hpp"
#include "gpu/kernels/backend.hpp"
#include "support/shaders.hpp"

namespace test {
namespace {

using GpuLoss = OnWebGpu;

// As a caller that shares the device might, on either runtime.
std::function<void()> destroyer_of(const wgx::Device& device) {
  wgx::webgpu::Context& context = wgx::gpu::Backend::of(*wgx::open(device)).runtime().context();
  context.share();
  return [&context] { context.api().DeviceDestroy(context.device()); };
}

TEST_F(GpuLoss, ADeviceThatIsDestroyedInTheMiddleOfAPipe) {
  const wgx::Device device(gpu_options());
  wgx::set_default_device(device);
  const Warnings warnings;
  const wgx::Kernel kernel(doubling, {.cpu = double_on_cpu});
  Tensor old = wgx::asarray(Floats{1, 2});
  const auto destroy = [&](const Tensor& x) {
    if (x.device() == device) destroyer_of(device)();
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

TEST_F(GpuLoss, ABatchGoesOnAfterALoss) {
  const wgx::Device device(gpu_options());
  const Warnings warnings;
  std::vector<wgx::Inputs> items;
  items.reserve(30);
  for (int i = 0; i < 30; ++i) items.push_back({{"a", counting(100)}, {"b", i}});
  const auto destroy = [&](std::size_t done, std::size_t) {
    if (done == 3) destroyer_of(device)();
  };
  const auto outcomes = wgx::run_batch("add", items, {.progress = destroy, .device = device});
  for (int i = 0; i < 30; ++i)
    EXPECT_EQ(outcomes[i].results().to_vector<float>(), counting(100, static_cast<float>(i)));
  EXPECT_GT(device.counters().fallbacks, 0);
  EXPECT_GT(device.counters().dispatches, 0);
}

TEST_F(GpuLoss, ACompiledFunctionGoesOnAfterALoss) {
  const wgx::Device device(gpu_options());
  bool destroys = false;
  const auto destroy = destroyer_of(device);
  const auto step = wgx::compile([&](Tensor& x) {
    x += wgx::cumsum(x);
    if (destroys) destroy();
    return wgx::sum(x);
  });
  // Enough calls for it to keep the pipelines and bindings of that device.
  const auto check_calls = [&] {
    for (int call = 0; call < 4; ++call) {
      Tensor x = wgx::asarray(Floats{1, 2, 3}, {.device = device});
      EXPECT_TRUE(holds(step(x), {16}));
      EXPECT_TRUE(holds(x, {2, 5, 9}));
    }
  };
  check_calls();
  Tensor old = wgx::asarray(Floats{1, 2, 3}, {.device = device});
  device.synchronize();
  destroys = true;
  EXPECT_RAISES(DeviceLostError, "lost", step(old).item<float>());
  destroys = false;
  EXPECT_RAISES(DeviceLostError, "lost", step(old).item<float>());
  check_calls();
}

TEST_F(GpuLoss, WaitingThreadsWake) {
  const wgx::Device device(gpu_options());
  const wgx::Kernel slow(shader(in_place, "for (var k = 0; k < 30000; k++) { data[i] = sin(data[i]) + 1; }"),
                         {.device = device});
  Tensor x = wgx::zeros(1024, {.device = device});
  const auto destroy = destroyer_of(device);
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
  destroy();
  for (std::future<void>& reader : readers) EXPECT_RAISES(DeviceLostError, "lost", reader.get());
  EXPECT_TRUE(holds(wgx::ones(2, {.device = device}) + 1, {2, 2}));
}

}  // namespace
}  // namespace test
