// What runs in one kernel, what is kept, and what compiles.
#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;
using Fusion = OnRoomyDevice;

Tensor data(const Shape& shape) { return contiguous(uniform(shape)); }

TEST_F(Fusion, AChainIsOneKernelAndAllocatesItsResultAlone) {
  const Tensor x = data({100, 50});
  const Tensor row = data(50);
  Tensor y;
  EXPECT_EQ(counted([&] { y = where(x > 0.5, tanh(x * row + 1), flip(x) - uniform({100, 50})).T(); }).dispatches, 0);
  const Counters counters = counted([&] { compute(y); });
  EXPECT_EQ(counters.dispatches, 1);
  EXPECT_EQ(counters.peak_bytes, 4 * 5000);
  EXPECT_EQ(counted([&] { compute(y); }).dispatches, 0);
}

TEST_F(Fusion, ASmallTensorThatIsReadAgainIsKept) {
  const Tensor y = arange(5) * 3;
  EXPECT_EQ(counted([&] { EXPECT_TRUE(holds(y, {0, 3, 6, 9, 12})); }).dispatches, 1);
  EXPECT_LE(counted([&] { EXPECT_TRUE(holds(y, {0, 3, 6, 9, 12})); }).dispatches, 1);
  EXPECT_EQ(counted([&] { EXPECT_TRUE(holds(y, {0, 3, 6, 9, 12})); }).dispatches, 0);
}

TEST_F(Fusion, AReductionTakesItsInputInAndNewSizesCompileNothing) {
  bool first = true;
  for (const std::int64_t n : {1000, 1, 7, 4096, 1000003}) {
    const Tensor x = data(n);
    const Tensor y = contiguous(x * 2);
    const Counters counters = counted([&] { compute(sum(tanh(x * (0.5 + static_cast<double>(n)) + 1) * y)); });
    EXPECT_LE(counters.dispatches, 2);
    EXPECT_LE(counters.peak_bytes, 4 + 4 * n / 50);
    EXPECT_TRUE(std::exchange(first, false) || counters.compiles == 0) << n;
  }
}

TEST_F(Fusion, ReductionsNeedLittleScratch) {
  const Tensor x = data({2048, 1024});
  for (const Axes& axes : {Axes(), Axes(0), Axes(1)}) {
    EXPECT_LT(counted([&] { compute(argmax(x > 0.5, axes)); }).peak_bytes, x.size() / 50);
    EXPECT_LT(counted([&] { compute(var(exp(x), axes)); }).peak_bytes, 4 * x.size() / 50);
  }
}

TEST_F(Fusion, ASliceOfAPendingTensorComputesJustThatSlice) {
  const Tensor x = data({300, 300});
  EXPECT_EQ(counted([&] { compute(exp(x + x.T()).index({Slice{5, 15}, 3})); }).peak_bytes, 40);
}

TEST_F(Fusion, ATailRunsInTheMatmulsKernel) {
  const Tensor a = data({3, 50, 64});
  const Tensor b = data({64, 48});
  const Tensor bias = data(48);
  const Counters counters = counted([&] { compute(gelu(matmul(a, b) + bias)); });
  EXPECT_EQ(counters.dispatches, 1);
  EXPECT_EQ(counters.peak_bytes, 4 * 150 * 48);
}

TEST_F(Fusion, AMatmulThatTwoTensorsNeedRunsOnce) {
  const Tensor a = data({40, 40});
  default_device().start_profile();
  const Tensor product = matmul(a, a);
  compute(product * 2, product + 1, product - max(product));
  std::uint64_t launches = 0;
  for (const KernelProfile& kernel : default_device().stop_profile().kernels)
    launches += kernel.name.starts_with("matmul") ? kernel.launches : 0;
  EXPECT_EQ(launches, 1);
}

TEST_F(Fusion, AMatmulThatAReductionReadsIsKeptWhereItHasAName) {
  const Tensor a = data({40, 40});
  const Tensor named = matmul(a, a) + 1;
  compute(sum(named * named));
  default_device().start_profile();
  compute(named * 2);
  for (const KernelProfile& kernel : default_device().stop_profile().kernels)
    EXPECT_FALSE(kernel.name.starts_with("matmul"));
}

TEST_F(Fusion, WorkIsKeptBeforeALargeBroadcastAndForAStencil) {
  const Tensor column = data({100, 1});
  const Tensor x = data({100, 100});
  EXPECT_EQ(counted([&] { compute(x * exp(column)); }).dispatches, 2);
  const Tensor y = exp(x);
  EXPECT_EQ(counted([&] { compute(y.index({Slice{1}}) - y.index({Slice{0, -1}})); }).dispatches, 2);
  EXPECT_EQ(counted([&] { compute(y); }).dispatches, 0);
}

TEST_F(Fusion, ASumOverAShortAxisRunsInItsNeighboursKernel) {
  const Tensor points = contiguous(reshape(arange(3000.0), {1000, 3}));
  Tensor lengths;
  const Counters counters = counted([&] { compute(lengths = sum(points * 2, -1) - max(points, -1)); });
  EXPECT_EQ(counters.dispatches, 1);
  EXPECT_EQ(counters.peak_bytes, 4 * 1000);
  EXPECT_TRUE(matches(lengths, Array::generate({1000}, float32, [](const Shape& i) { return 15 * i[0] + 4; })));
}

TEST_F(Fusion, RollsRunInTheirNeighboursKernel) {
  const Tensor x = contiguous(reshape(arange(35.0), {5, 7}));
  Tensor y;
  EXPECT_EQ(counted([&] { compute(y = (roll(x, 2, 0) * 100 + roll(x, -1, 1)).T()); }).dispatches, 1);
  EXPECT_TRUE(matches(y, Array::generate({7, 5}, float32, [](const Shape& i) {
                        return ((i[1] + 3) % 5 * 7 + i[0]) * 100 + i[1] * 7 + (i[0] + 1) % 7;
                      })));
}

TEST_F(Fusion, NoKernelOutgrowsItsLimits) {
  Tensor halves = ones(1 << 18, {int32}) + 0;
  while (halves.size() > 1) halves = halves.index({Slice{0, {}, 2}}) + halves.index({Slice{1, {}, 2}});
  EXPECT_TRUE(holds(halves, {1 << 18}));
  Tensor x = zeros(1 << 18, {int64});
  for (std::int64_t i = 0; i < 300; ++i) x = i + x;
  EXPECT_EQ(x.index({5}).item<int>(), 299 * 150);
}

TEST_F(Fusion, ALoopThatReducesEachStepNeitherGrowsNorCompiles) {
  Tensor x = data(1000);
  const auto steps = [&](int count) {
    for (int i = 0; i < count; ++i) {
      x = sqrt(x * x + 1) * 0.5;
      compute(sum(x));
    }
  };
  steps(3);
  const Counters counters = counted([&] { steps(100); });
  EXPECT_EQ(counters.compiles, 0);
  EXPECT_EQ(counters.dispatches, 200);
  EXPECT_NEAR(mean(x).item<double>(), std::sqrt(1.0 / 3), 1e-6);
}

TEST_F(Fusion, AVeryLongChainIsCut) {
  Tensor x = zeros(8, {int32});
  const Counters counters = counted([&] {
    for (int i = 0; i < 100000; ++i) x = x + 1;
  });
  EXPECT_TRUE(holds(x, std::vector(8, 100000.0)));
  EXPECT_LE(counters.compiles, 2);
  EXPECT_LE(counters.dispatches, 100000 / 60);
}

TEST_F(Fusion, NoKindOfChainOverflowsTheStack) {
  const Tensor one = data({1, 1}) * 0 + 1;
  const std::array<std::function<Tensor(const Tensor&)>, 4> steps{
      [](const Tensor& x) { return flip(x.T()); }, [](const Tensor& x) { return maximum(x, x).T(); },
      [](const Tensor& x) { return astype(astype(reshape(x, {1, -1}), int32), float32); },
      [&](const Tensor& x) { return where(one > 0, x, one); }};
  for (const auto& step : steps) {
    Tensor x = one * 7;
    for (int i = 0; i < 100000; ++i) x = step(x);
    EXPECT_EQ(x.item<float>(), 7);
  }
  Tensor product = one * 7;
  for (int i = 0; i < 10000; ++i) product = matmul(product, one);
  EXPECT_EQ(product.item<float>(), 7);
}

TEST_F(Fusion, AChainDoesNotPinMemoryWithoutBound) {
  const std::int64_t n = 1 << 24;
  Tensor total = zeros(4);
  const Counters counters = counted([&] {
    for (int i = 0; i < 14; ++i) total = total + contiguous(ones(n)).index({Slice{0, 4}});
  });
  EXPECT_TRUE(holds(total, {14, 14, 14, 14}));
  EXPECT_LE(counters.peak_bytes, 7 * 4 * n);
}

TEST_F(Fusion, AHeatStencilRunsInConstantMemoryAndStopsCompiling) {
  constexpr int side = 20;
  const Slice inner{1, -1};
  const Slice before{0, -2};
  const Slice after{2};
  Tensor u = slice_update(zeros({side, side}), {0}, 100.0);
  std::vector<double> reference = u.to_vector<double>();
  const auto steps = [&](int count) {
    for (int step = 0; step < count; ++step) {
      const Tensor around =
          u.index({before, inner}) + u.index({after, inner}) + u.index({inner, before}) + u.index({inner, after});
      u = slice_update(u, {inner, inner}, u.index({inner, inner}) + 0.01 * (around - 4 * u.index({inner, inner})));
      const std::vector<double> old = reference;
      for (int i = side; i < side * (side - 1); ++i) {
        if (i % side != 0 && i % side != side - 1)
          reference[i] += 0.01 * (old[i - side] + old[i + side] + old[i - 1] + old[i + 1] - 4 * old[i]);
      }
    }
  };
  const Counters start = counted([&] { steps(2); });
  const Counters rest = counted([&] { steps(9998); });
  EXPECT_EQ(rest.compiles, 0);
  EXPECT_EQ(rest.peak_bytes, start.peak_bytes);
  EXPECT_EQ(rest.peak_bytes, 4 * side * side);
  EXPECT_TRUE(matches(u, {{side, side}, float32, reference}, 0, 0.01));
}

}  // namespace
}  // namespace test
