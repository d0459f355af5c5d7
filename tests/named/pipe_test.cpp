// Pipes, batches, futures and stop tokens.
#include <latch>

#include "support/shaders.hpp"

namespace test {
namespace {

using Pipes = OnRoomyDevice;
using GpuPipes = OnWebGpu;

TEST_F(Pipes, FiveElementwiseStepsAreOneDispatch) {
  const Floats data{-16, 4, -100};
  const wgx::Pipe pipe = wgx::pipe(data)
                             .then("abs")
                             .then("sqrt")
                             .then("scaleOffset", {{"scale", 2}, {"offset", 1}})
                             .then([](const Tensor& x) { return x - 2; })
                             .then("clamp", {{"minVal", 0}, {"maxVal", 10}});
  Tensor result;
  const auto work = counted([&] { result = pipe.run(); });
  EXPECT_EQ(std::tuple(work.dispatches, work.bytes_uploaded, work.bytes_downloaded), std::tuple(1U, 12U, 0U));
  EXPECT_TRUE(holds(result, {7, 3, 10}));
}

TEST_F(Pipes, AreReusedWithTheirOwnCopyOfInputs) {
  Floats offsets{1, 2};
  const wgx::Pipe pipe = wgx::pipe().then("add", {{"b", offsets}});
  offsets[0] = 1000;
  EXPECT_TRUE(holds(pipe(Floats{10, 20}), {11, 22}));
  EXPECT_TRUE(holds(pipe.then("reduce_sum")(wgx::ones(2)), {5}));
  EXPECT_TRUE(holds(pipe(5), {6, 7}));
  EXPECT_RAISES(ArgumentError, "missing 'a'", pipe.run());
}

TEST_F(Pipes, OutputsFeedByNameThenDataThenTheFirstUnbound) {
  const wgx::Pipe start = wgx::pipe(Floats{5, 9, 1});
  EXPECT_TRUE(holds(start.then("argmax").then(wgx::Operation::formula("index * 100 + value")).run(), {109}));
  EXPECT_TRUE(holds(start.then("abs").then("ema", {{"alpha", 1}, {"prev", 0}}).run(), {5, 9, 1}));
  EXPECT_TRUE(holds(start.then("subtract", {{"a", 10}}).run(), {5, 1, 9}));
  EXPECT_RAISES(ArgumentError, "no input left", start.then("abs", {{"data", 1}}).run());
}

TEST_F(GpuPipes, KernelsAreStepsAndDataStaysOnTheDevice) {
  const wgx::Pipe pipe = wgx::pipe()
                             .then("negate")
                             .then(wgx::Kernel(doubling))
                             .then(wgx::Kernel(shader(in_and_out, "b[i] = a[i] + f32(i);")))
                             .then(wgx::Declaration{.inputs = {"x"}, .body = "result[i] = x[i] * 10;"})
                             .then("scan");
  Tensor result;
  const auto work = counted([&] { result = pipe(Floats{1, 2, 3}); });
  EXPECT_EQ(std::pair(work.bytes_uploaded, work.bytes_downloaded), (std::pair<std::uint64_t, std::uint64_t>(12, 0)));
  EXPECT_TRUE(holds(result, {-20, -50, -90}));
}

std::vector<wgx::Inputs> items(int count, std::size_t size) {
  std::vector<wgx::Inputs> all;
  all.reserve(count);
  for (int i = 0; i < count; ++i) all.push_back({{"a", counting(size)}, {"b", i}});
  return all;
}

TEST_F(Pipes, BatchesKeepTheOrderWithBoundedMemory) {
  constexpr std::size_t size = 100000;
  std::vector<std::size_t> reports;
  const auto progress = [&](std::size_t done, std::size_t total) { reports.push_back(total - done); };
  std::vector<wgx::Outcome> outcomes;
  const auto work = counted([&] { outcomes = wgx::run_batch("add", items(60, size), {.progress = progress}); });
  ASSERT_EQ(outcomes.size(), 60);
  ASSERT_EQ(reports.size(), 60);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    EXPECT_EQ(outcomes[i].results().to_vector<float>(), counting(size, static_cast<float>(i)));
    EXPECT_EQ(reports[i], 59 - i);
  }
  if (wgx::default_device().info().backend == "webgpu") {
    EXPECT_LT(work.peak_bytes, 15 * size * sizeof(float));
  }
}

TEST_F(Pipes, LargeResultsArriveOnAnotherThread) {
  constexpr std::size_t size = 600000;
  const std::vector<wgx::Outcome> outcomes = wgx::run_batch("add", items(12, size));
  for (std::size_t i = 0; i < outcomes.size(); ++i)
    EXPECT_TRUE(outcomes[i].results().to_vector<float>() == counting(size, static_cast<float>(i)));
}

TEST_F(Pipes, AFailedItemIsNamedAndTheOthersAreKept) {
  const wgx::Operation look_up = wgx::Operation::formula("take(x, at)");
  const std::vector<wgx::Outcome> outcomes = wgx::run_many({{"abs", {{"data", -1}}},
                                                            {"add", {{"a", Floats(2)}, {"b", Floats(3)}}},
                                                            {look_up, {{"x", Floats(2)}, {"at", {0, 7}}}},
                                                            {"nothing", {}},
                                                            {"argmax", {{"data", {1, 4}}}}});
  EXPECT_TRUE(holds(outcomes[0].results(), {1}));
  EXPECT_RAISES(ShapeError, "item 1 (add)", outcomes[1].results());
  EXPECT_RAISES(IndexError, "item 2", outcomes[2].results());
  EXPECT_CONTAINS(outcomes[3].error(), "item 3 (nothing)");
  EXPECT_TRUE(holds(outcomes[4].results()["value"], {4}));
}

TEST_F(Pipes, AStopKeepsFinishedItemsAndCancelsTheRest) {
  std::stop_source source;
  const auto stop = [&](std::size_t, std::size_t) { source.request_stop(); };
  const auto outcomes = wgx::run_batch("add", items(40, 3), {.progress = stop, .stop = source.get_token()});
  EXPECT_TRUE(holds(outcomes[0].results(), {0, 1, 2}));
  EXPECT_TRUE(std::ranges::is_partitioned(outcomes, &wgx::Outcome::ok));
  EXPECT_RAISES(CancelledError, "item 39", outcomes[39].results());
}

TEST_F(Pipes, AStopFromAnotherThreadCancelsLaterSteps) {
  std::stop_source source;
  std::latch started(1);
  std::latch stopped(1);
  const auto pause = [&](const Tensor& x) {
    started.count_down();
    stopped.wait();
    return x;
  };
  const auto work = counted([&] {
    auto future = wgx::run_async(wgx::pipe(Floats{1}).then(pause).then("scan"), {.stop = source.get_token()});
    started.wait();
    source.request_stop();
    stopped.count_down();
    EXPECT_RAISES(CancelledError, "", future.get());
  });
  EXPECT_EQ(work.dispatches, 0);
  EXPECT_RAISES(CancelledError, "", wgx::to_vector_async<float>(wgx::ones(3) + 1, source.get_token()).get());
}

TEST_F(Pipes, EachCallHasAFuture) {
  Tensor x = wgx::asarray(Floats{1, 2});
  auto read = wgx::to_vector_async<float>(x);
  x += 1;
  auto one = wgx::run_async("square", {{"data", x}});
  auto piped = wgx::run_async(wgx::pipe().then("negate"), x);
  auto batch = wgx::run_batch_async(wgx::pipe().then("reduce_sum"), {x, Floats{7}});
  auto many = wgx::run_many_async({{"abs", {{"data", -4}}}});
  EXPECT_EQ(read.get(), (Floats{1, 2}));
  EXPECT_TRUE(holds(one.get(), {4, 9}));
  EXPECT_TRUE(holds(piped.get(), {-2, -3}));
  EXPECT_TRUE(holds(batch.get()[1].results(), {7}));
  EXPECT_TRUE(holds(many.get()[0].results(), {4}));
  EXPECT_RAISES(ArgumentError, "nothing", wgx::run_async("nothing", {}).get());
}

TEST_F(GpuPipes, KernelsHaveFuturesAndStop) {
  Floats data{1};
  wgx::run_kernel_async(doubling, {data}).get();
  wgx::run_kernel_async(wgx::Kernel(doubling), {data}).get();
  std::stop_source source;
  source.request_stop();
  EXPECT_RAISES(CancelledError, "", wgx::run_kernel(doubling, {data}, {.stop = source.get_token()}));
  EXPECT_EQ(data[0], 4);
}

}  // namespace
}  // namespace test
