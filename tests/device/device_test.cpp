#include <atomic>
#include <cstdlib>
#include <thread>

#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

TEST(Devices, TheDefaultIsTheOneThatWasAskedFor) {
  const char* asked = std::getenv("WGX_DEVICE");
  ASSERT_NE(asked, nullptr) << "set WGX_DEVICE to the device to test";
  EXPECT_EQ(ones(1).device().info().backend, std::string(asked) == "cpu" ? "cpu" : "webgpu");
  EXPECT_EQ(Device(asked), default_device());
  EXPECT_EQ(Device(default_device().info().id), default_device());
}

TEST(Devices, BadNamesAndOptions) {
  EXPECT_RAISES(ArgumentError, "'tpu' is not a device", Device("tpu"));
  EXPECT_RAISES(ArgumentError, "not a device", Device("gpu:-1"));
  EXPECT_THROW(Device("gpu:99"), NoDeviceError);
  EXPECT_RAISES(ArgumentError, "at least 1024", Device(DeviceOptions{.max_binding_bytes = 8}));
}

TEST(Devices, OpenLazilyCloseAndOpenAgain) {
  const Device device(DeviceOptions{});
  EXPECT_EQ(device.status(), DeviceStatus::closed);
  const Tensor before = asarray({1, 2}, {.device = device});
  const Tensor pending = before + 1;
  EXPECT_EQ(device.status(), DeviceStatus::open);
  device.close();
  EXPECT_EQ(device.status(), DeviceStatus::closed);
  EXPECT_RAISES(DeviceLostError, "closed", before.to_vector<int>());
  EXPECT_RAISES(DeviceLostError, "closed", compute(pending));
  const Tensor after = ones(2, {.device = device});
  EXPECT_RAISES(DeviceLostError, "closed", after + before);
  EXPECT_TRUE(holds(after + 1, {2, 2}));
}

TEST(Devices, TensorsMoveAndDoNotMix) {
  const Tensor here = reshape(arange(4), {2, 2}).T();
  const Tensor there = to_device(here, Device(DeviceOptions{.device = "cpu"}));  // The tensor alone keeps that device.
  EXPECT_EQ(there.device().info().id, "cpu");
  EXPECT_RAISES(ArgumentError, "different devices", here + there);
  EXPECT_RAISES(ArgumentError, "different devices", matmul(here, there));
  EXPECT_RAISES(ArgumentError, "different devices", concat({here, there}));
  EXPECT_RAISES(ArgumentError, "different devices", slice_update(here, {}, there));
  EXPECT_TRUE(holds(to_device(there * 2, here.device()) + here, {0, 6, 3, 9}));
}

TEST(Devices, ATensorOverTheCapIsRefusedAndTheDeviceGoesOn) {
  const Device device(DeviceOptions{.max_buffer_bytes = 4096});
  const Tensor x = ones(1025, {.device = device});
  EXPECT_RAISES(LimitError, "needs 4100 bytes, and this device's limit on one buffer is 4096", compute(x));
  EXPECT_TRUE(holds(sum(x * 2), {2050}));
  EXPECT_TRUE(holds(x.index({Slice{0, 1}}), {1}));
}

TEST(Devices, ThePoolIsBoundedAndReused) {
  const Device device(DeviceOptions{.max_pool_bytes = 100000});
  for (std::int64_t n = 1000; n < 30000; n += 1000) {
    compute(ones(n, {.device = device}));
    EXPECT_LE(device.counters().pooled_bytes, 100000);
  }
  const Counters before = device.counters();
  EXPECT_EQ(before.live_bytes, 0);
  EXPECT_EQ(before.peak_bytes, 4 * 29000);
  const Tensor reused = contiguous(ones(24000, {.device = device}));
  EXPECT_LT(device.counters().pooled_bytes, before.pooled_bytes);
}

using Counting = OnRoomyDevice;

TEST_F(Counting, TransfersAndSubmits) {
  const Counters counters = counted([] {
    const Tensor x = asarray(std::vector<float>(100));
    for (int i = 0; i < 99; ++i) compute(x + i);
    static_cast<void>(x.index({Slice{0, 10}}).to_vector<float>());
  });
  EXPECT_EQ(counters.bytes_uploaded, 400);
  EXPECT_EQ(counters.bytes_downloaded, 40);
  EXPECT_EQ(counters.dispatches, 99);
  EXPECT_EQ(counters.submits, default_device().info().backend == "cpu" ? 0 : 1);
  EXPECT_EQ(counters.fallbacks, 0);
}

TEST_F(Counting, AProfileNamesAndTimesEachKernel) {
  const Device device = default_device();
  const Tensor x = contiguous(ones(5000));
  device.start_profile();
  for (int i = 0; i < 2100; ++i) compute(x * i);  // More than one set of queries holds.
  compute(tanh(x));
  const std::vector<KernelProfile> kernels = device.stop_profile().kernels;
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].name, "map(multiply)");
  EXPECT_EQ(kernels[0].launches, 2100);
  EXPECT_NE(kernels[1].source.find("tanh"), std::string::npos);
  const bool has_clock =
      device.info().backend == "cpu" || std::ranges::count(device.info().features, "timestamp-query") > 0;
  EXPECT_EQ(kernels[0].seconds.value_or(0) > 0, has_clock);
  EXPECT_TRUE(device.stop_profile().kernels.empty());
}

TEST(Devices, ThreadsShareADeviceAndPendingTensors) {
  const Tensor shared = arange(100000) % 7 + 1;
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int t = 0; t < 8; ++t) {
    threads.emplace_back([&, t] {
      for (int i = 0; i < 25; ++i) {
        const std::vector<int> own(i % 5 == 0 ? 100000 : 1, 100 * t + i);
        wrong += max(shared + asarray(own)).item<int>() == own[0] + 7 ? 0 : 1;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace test
