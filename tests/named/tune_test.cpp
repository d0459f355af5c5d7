// Tuning, its cache, profiles and inspection.
#include "support/shaders.hpp"

namespace test {
namespace {

class GpuTune : public OnWebGpu {
 protected:
  [[nodiscard]] wgx::Device open(std::uint32_t workgroup_size = 256) const {
    return wgx::Device(wgx::DeviceOptions{.device = "gpu",
                                          .max_binding_bytes = 1U << 27U,
                                          .workgroup_size = workgroup_size,
                                          .cache_dir = folder.path.string()});
  }

  // Each size compiles once, so a run that compiles nothing has a size that ran before.
  [[nodiscard]] bool runs_with(const wgx::Device& device, int size) const {
    wgx::run(operation, inputs, {.device = device});
    const std::uint64_t before = device.counters().compiles;
    wgx::autotune(operation, inputs, {.workgroup_sizes = {size}, .runs = 1, .device = device});
    return device.counters().compiles == before;
  }

  const TemporaryFolder folder;
  const wgx::Operation operation = wgx::Declaration{.inputs = {"a"}, .body = "result[i] = a[i] * 2;"};
  const wgx::Inputs inputs{{"a", counting(5000)}};
};

TEST_F(GpuTune, CompilesAndTimesEachSize) {
  const wgx::Device device = open();
  const wgx::TuneResult result = wgx::autotune(operation, inputs, {.device = device});
  std::vector<int> sizes;
  std::map<double, int> by_time;
  for (const wgx::Trial& trial : result.trials) {
    sizes.push_back(trial.value);
    if (trial.seconds) by_time[*trial.seconds] = trial.value;
  }
  EXPECT_EQ(sizes, (std::vector{32, 64, 128, 256, 512}));
  EXPECT_EQ(by_time.size(), device.info().limits.max_workgroup_threads < 512 ? 4 : 5);
  EXPECT_EQ(device.counters().compiles, by_time.size());
  EXPECT_GE(device.counters().dispatches, 10 * by_time.size());
  EXPECT_EQ(result.best, by_time.begin()->second);
  EXPECT_RAISES(ArgumentError, "only a declaration", wgx::autotune("abs", {{"data", 1}}));
}

TEST_F(GpuTune, TheWinnerIsUsedAndKeptOnDisk) {
  EXPECT_TRUE(runs_with(open(16), 16));
  wgx::autotune(operation, inputs, {.workgroup_sizes = {48}, .runs = 1, .device = open()});
  EXPECT_TRUE(runs_with(open(), 48));
  EXPECT_FALSE(runs_with(open(), 256));
}

TEST_F(GpuTune, ReadsVersionOneOfTheCache) {
  const wgx::DeviceInfo info = open().info();
  const std::string device = info.name + " | " + info.api + " | " + info.driver;
  const auto document = [](const std::string& name) {
    return std::string(R"({"format": "wgx tuning", "version": 1, "devices": {")")
        .append(name)
        .append(R"(": {"workgroup_size:6426e1090818e7d8": 40}}})");
  };
  folder.write("tuning-1.json", document(device));
  EXPECT_TRUE(runs_with(open(), 40)) << folder.read("tuning-1.json");
  folder.write("tuning-1.json", document(device + " and another driver"));
  EXPECT_TRUE(runs_with(open(), 256));
  EXPECT_CONTAINS(folder.read("tuning-1.json"), "and another driver");
}

TEST_F(GpuTune, ADamagedOrUnwritableCacheCostsOnlySpeed) {
  for (const std::string& damaged : {std::string(R"({"version": 1, "devi)"), std::string(100000, '['), std::string()}) {
    const Warnings warnings;
    folder.write("tuning-1.json", damaged);
    EXPECT_TRUE(runs_with(open(), 256));
    EXPECT_CONTAINS(warnings.text(), "is ignored");
    EXPECT_CONTAINS(folder.read("tuning-1.json"), "workgroup_size");
  }
  const Warnings warnings;
  const wgx::Device device(wgx::DeviceOptions{
      .device = "gpu", .max_binding_bytes = 1U << 27U, .cache_dir = (folder.path / "tuning-1.json/below").string()});
  wgx::autotune(operation, inputs, {.workgroup_sizes = {48}, .runs = 1, .device = device});
  EXPECT_CONTAINS(warnings.text(), "was not written");
  EXPECT_TRUE(runs_with(device, 48));
}

TEST_F(GpuTune, SizesThatDisagreeAreNotKept) {
  const wgx::Declaration depends{.inputs = {"a"}, .body = "result[i] = a[i] + f32(wgx_workgroup_size);"};
  EXPECT_RAISES(Error, "differ between workgroup_size 32 and 64", wgx::autotune(depends, inputs, {.device = open()}));
  EXPECT_FALSE(std::filesystem::exists(folder.path / "tuning-1.json"));
}

TEST_F(GpuTune, TunesTheRoutines) {
  const wgx::Device device = open();
  const std::vector<wgx::TuneResult> results = wgx::tune({.routines = {"map", "gather"}, .runs = 1, .device = device});
  ASSERT_EQ(results.size(), 3);
  EXPECT_CONTAINS(folder.read("tuning-1.json"), "gather.quads:");
  EXPECT_EQ((wgx::asarray(counting(9999), {.device = open()}) + 1).to_vector<float>(), counting(9999, 1));
  EXPECT_RAISES(ArgumentError, "no routine 'mop'", wgx::tune({.routines = {"mop"}}));
}

TEST_F(GpuTune, ProfilesKernelsAndSteps) {
  const wgx::Kernel kernel(doubling, {.name = "twice"});
  const wgx::Pipe pipe = wgx::pipe(counting(1000)).then("abs").then("sqrt").then(kernel).then(kernel);
  const wgx::Profile profile = wgx::profile([&] { static_cast<void>(pipe.run()); });
  ASSERT_EQ(profile.kernels.size(), 2);
  ASSERT_EQ(profile.steps.size(), 2);
  EXPECT_EQ(std::tuple(profile.steps[0].name, profile.steps[0].launches, profile.steps[0].bytes),
            std::tuple("abs + sqrt", 1U, 8000U));
  EXPECT_EQ(std::tuple(profile.kernels[1].name, profile.kernels[1].launches, profile.kernels[1].bytes),
            std::tuple("twice", 2U, 8000U));
  const bool timed = std::ranges::count(wgx::default_device().info().features, "timestamp-query") > 0;
  EXPECT_EQ(profile.kernels[1].seconds.value_or(0) > 0, timed);
  EXPECT_CONTAINS(profile.table(), "abs + sqrt");
}

TEST(Inspect, ReportsCallsAndFailures) {
  const wgx::Device device(wgx::DeviceOptions{});
  EXPECT_EQ(wgx::inspect(device).status, wgx::DeviceStatus::closed);
  const Tensor kept = wgx::run("abs", {{"data", Floats(100)}}, {.device = device});
  EXPECT_RAISES(ArgumentError, "", wgx::run("abs", {}, {.device = device}));
  const wgx::Inspection seen = wgx::inspect(device);
  EXPECT_EQ(seen.status, wgx::DeviceStatus::open);
  EXPECT_EQ(seen.operations.size(), 69);
  EXPECT_EQ(seen.counters.bytes_uploaded, 400);
  EXPECT_GE(seen.counters.live_bytes, 400);
  ASSERT_EQ(seen.calls.size(), 1);
  EXPECT_EQ(std::tuple(seen.calls[0].name, seen.calls[0].calls, seen.calls[0].failures), std::tuple("abs", 2U, 1U));
  EXPECT_GT(seen.calls[0].seconds, 0);
  ASSERT_EQ(seen.failures.size(), 1);
  EXPECT_GT(seen.failures[0].time, 1.7e9);
  EXPECT_CONTAINS(to_string(seen), "abs failed: [abs] abs(data) is missing 'data'");
}

}  // namespace
}  // namespace test
