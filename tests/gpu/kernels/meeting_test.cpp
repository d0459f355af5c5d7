// Split reductions whose last workgroup merges the parts, which a software adapter does not choose.
#include <gtest/gtest.h>

#include "device/open.hpp"
#include "gpu/kernels/backend.hpp"
#include "wgx/wgx.hpp"

namespace wgx::gpu {
namespace {

class Meeting : public testing::Test {
 protected:
  Meeting() { static_cast<Backend&>(*open(device)).policy.reduce = {.threads = 64, .unroll = 2}; }

  // Small integers, so that sums are exact.
  static Tensor input(const Device& where) { return eval("floor(uniform((2100, 30), 1) * 999) - 400", {}, {where}); }

  Device device{DeviceOptions{.device = "gpu"}};
};

TEST_F(Meeting, TakesOneDispatchAndLeavesNothingBehind) {
  const Tensor x = contiguous(input(device));
  for (const char* formula :
       {"sum(x)", "argmax(x, axis=0)", "sum(astype(x, 'int64'), axis=0)", "argmin(x)", "sum(x)"}) {
    const std::uint64_t before = device.counters().dispatches;
    const Tensor found = eval(formula, {{"x", x}}, {device});
    EXPECT_EQ(device.counters().dispatches - before, 1) << formula;
    EXPECT_EQ(astype(found, float64).to_vector<double>(),
              astype(eval(formula, {{"x", input(Device("cpu"))}}, {Device("cpu")}), float64).to_vector<double>())
        << formula;
  }
}

TEST_F(Meeting, IsReplayed) {
  const auto body = [](const Tensor& x) { return max(x, 0) - min(x, 0) + sum(x) * 2; };
  const auto fast = compile(body);
  const Tensor x = contiguous(input(device));
  for (int call = 0; call < 4; ++call)
    EXPECT_EQ(fast(x).to_vector<float>(), body(input(Device("cpu"))).to_vector<float>());
}

}  // namespace
}  // namespace wgx::gpu
