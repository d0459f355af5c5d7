// The device-wide scan where workgroups stall, which no test can make a driver do.
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "gpu/kernels/backend.hpp"
#include "gpu/runtime/choice.hpp"

namespace wgx::gpu {
namespace {

using Words = std::vector<std::uint32_t>;

class StalledScan : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_FALSE(webgpu::adapters().empty()) << webgpu::explain_missing_gpu();
    device = std::make_unique<Backend>(webgpu::adapters()[0], DeviceOptions{});
    // Small groups of tiles, of which there are then several.
    device->policy.scan = {.threads = 32, .quads = 8};
    std::ranges::generate(input, std::mt19937(input.size()));
  }

  Words scanned(DType dtype, std::int64_t length) {
    const auto in = device->allocate(4 * input.size());
    const auto out = device->allocate(4 * input.size());
    device->runtime().upload(*in, std::as_bytes(std::span(input)));
    const Shape rows{std::ssize(input) / length, length};
    const Operand written = Operand::dense(*out, dtype, rows);
    device->run(ir::Scan{ir::Reduction::sum, dtype, 1},
                {Expression::of(Operand::dense(*in, dtype, rows)), {}, {&written, 1}});
    Words result(input.size());
    device->runtime().download(*out, 0, std::as_writable_bytes(std::span(result)));
    return result;
  }

  std::unique_ptr<Backend> device;
  Words input = Words(300000);
};

TEST_F(StalledScan, WorksMissingTotalsOutItself) {
  for (const int silent : {1, 40, 1000}) {
    device->policy.scan.silent_tiles = silent;
    device->policy.scan.patience = silent == 40 ? 0 : 3;
    for (const std::int64_t length : {300000, 100000, 16384 + 2366, 600}) {
      Words expected = input;
      for (auto row = expected.begin(); row != expected.end(); row += length)
        std::inclusive_scan(row, row + length, row);
      EXPECT_TRUE(scanned(uint32, length) == expected) << silent << " silent, rows of " << length;
    }
  }
}

TEST_F(StalledScan, StampsStartAgain) {
  Words expected = input;
  for (const int stamp : {0, 65534, 65535}) {
    device->scan_states.stamp = static_cast<std::uint16_t>(stamp);
    device->policy.scan.silent_tiles = stamp;
    ++input[0];
    std::inclusive_scan(input.begin(), input.end(), expected.begin());
    EXPECT_TRUE(scanned(uint32, std::ssize(input)) == expected) << stamp;
  }
}

TEST_F(StalledScan, FloatsGetTheSameBits) {
  for (std::uint32_t& word : input) word = std::bit_cast<std::uint32_t>(static_cast<float>(word) / 1e9F);
  const Words usual = scanned(float32, std::ssize(input));
  device->policy.scan.silent_tiles = 50;
  EXPECT_TRUE(scanned(float32, std::ssize(input)) == usual);
}

}  // namespace
}  // namespace wgx::gpu
