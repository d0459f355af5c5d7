// Falling back to the CPU.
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

}  // namespace
}  // namespace test
