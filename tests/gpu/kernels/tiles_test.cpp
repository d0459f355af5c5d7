// Each tile of the policy, whatever shapes would choose it. The CPU back end, which other tests check, is the
// reference.
#include <gtest/gtest.h>

#include "device/open.hpp"
#include "gpu/kernels/backend.hpp"
#include "wgx/wgx.hpp"

namespace wgx::gpu {
namespace {

class Tiles : public testing::Test {
 protected:
  // The values are small integers, so the sums are exact.
  testing::AssertionResult agrees(const std::string& formula) {
    const std::string whole =
        "x = floor(uniform((3, 28, 10, 12), 1) * 9) - 4; w = floor(uniform((140, 28, 3, 3), 2) * 9) - 4;" + formula;
    if (eval(whole, {}, {device}).to_vector<float>() == eval(whole, {}, {Device("cpu")}).to_vector<float>())
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << formula;
  }

  Device device{DeviceOptions{.device = "gpu"}};
  Policy& policy = static_cast<Backend&>(*open(device)).policy;
};

TEST_F(Tiles, OfConv) {
  const bool is_slow = device.info().kind == "software";
  for (const Tile& tile : Policy().conv.tiles) {
    if (std::cmp_greater(tile.most_bytes(), device.info().limits.max_workgroup_bytes)) continue;
    policy.conv.tiles = {tile};
    EXPECT_TRUE(agrees("conv2d(x, w, padding=1)")) << tile.m << " by " << tile.n;
    if (is_slow) continue;
    for (const char* formula :
         {"conv2d(x[:, 1:], w[:, 1:] + 0, stride=2)", "conv2d(x, w[..., :2] + 0)", "conv2d(x, w[..., :1, :1] + 0)"}) {
      EXPECT_TRUE(agrees(formula)) << tile.m << " by " << tile.n;
    }
  }
}

// A tile's depth is scaled to the kernel's width, which can leave a slice that starts inside a vector of weights.
TEST_F(Tiles, OfConvWithWideKernels) {
  const bool is_slow = device.info().kind == "software";
  for (const Tile& tile : is_slow ? std::vector<Tile>{{16, 32, 96, 1, 1, 4, 8}} : Policy().conv.tiles) {
    policy.conv.tiles = {tile};
    for (int width = 4; width <= (is_slow ? 5 : 7); ++width) {
      // Halved, it may still be too large for the adapter.
      if (std::cmp_greater(tile.most_bytes() * width / 6, device.info().limits.max_workgroup_bytes)) continue;
      const std::string weights = "floor(uniform((20, 28, 2, " + std::to_string(width) + "), 3) * 9) - 4";
      EXPECT_TRUE(agrees("conv2d(x, " + weights + ", padding=1)")) << tile.m << " by " << tile.n << " by " << tile.k;
    }
  }
}

TEST_F(Tiles, OfMatmulWithAnUnrolledTail) {
  policy.unrolls_tails = true;
  for (const Tile& tile : Policy().matmul.tiles) {
    policy.matmul.tiles = {tile};
    EXPECT_TRUE(agrees("relu(x.reshape(-1, 252) @ w.reshape(140, -1).T + arange(140))")) << tile.m << " by " << tile.n;
  }
}

TEST_F(Tiles, OfMatmulWhoseRowsAreNotAlignedForItsWidestLoads) {
  policy.matmul = {};
  ASSERT_LT(std::erase_if(policy.matmul.tiles, [](const Tile& tile) { return tile.load_width != 4; }),
            Policy().matmul.tiles.size());
  EXPECT_TRUE(agrees("(x.reshape(-1, 252)[:, 2:] + 0) @ w.reshape(140, -1)[:, 2:].T"));
  EXPECT_TRUE(agrees("(x.reshape(-1, 252)[:, 1:] + 0) @ w.reshape(140, -1)[:, :-1].T"));
}

}  // namespace
}  // namespace wgx::gpu
