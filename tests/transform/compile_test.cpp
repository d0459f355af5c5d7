#include <thread>

#include "support/shaders.hpp"
#include "transform/same_bits.hpp"

namespace test {
namespace {

using namespace wgx;
using CompiledKernels = OnRoomyDevice;

Tensor data(const Shape& shape, std::uint64_t seed = 1) { return contiguous(uniform(shape, seed)); }

TEST(Compile, TakesAndGivesAnyTypes) {
  const auto step = compile([](const std::map<std::string, Tensor>& named, double rate, int times) {
    Tensor x = named.at("x");
    for (int i = 0; i < times; ++i) x = x + rate;
    return std::tuple(std::vector{x, named.at("x")}, times + 1);
  });
  const std::map<std::string, Tensor> named{{"x", asarray({1.0, 2.0})}};
  for (const auto& [rate, times] : {std::pair(0.5, 2), {0.25, 2}, {4.0, 2}, {4.0, 1}, {0.5, 2}}) {
    const auto [tensors, more] = step(named, rate, times);
    EXPECT_TRUE(holds(tensors[0], {1 + rate * times, 2 + rate * times}));
    EXPECT_TRUE(holds(tensors[1], {1, 2}));
    EXPECT_EQ(more, times + 1);
  }
}

TEST(Compile, ReadsAndWritesWhatItCapturesAsItIs) {
  Tensor total = asarray({0.0, 0.0});
  Tensor weight = asarray({1.0, 2.0});
  double scale = 1;
  const auto add = compile([&](const Tensor& x) { total += x * weight * scale; });
  add(ones(2));
  const Tensor before = total;
  weight = asarray({10.0, 20.0});
  add(ones(2));
  scale = -1;
  add(full(2, 2.0));
  EXPECT_TRUE(holds(before, {1, 2}));
  EXPECT_TRUE(holds(total, {-9, -18}));
}

TEST(Compile, WritesItsArgumentsInPlaceUnlessTheyAreShared) {
  const auto mark = compile([](Tensor& x, const Tensor& value) { x.assign({0}, value * 2); });
  Tensor x = contiguous(zeros(100000));
  const Tensor one = asarray({1.0});
  for (int call = 0; call < 4; ++call) EXPECT_LT(counted([&] { mark(x, one + call); }).peak_bytes, 1000);
  const Tensor copy = x;
  mark(x, x.index({0}));
  EXPECT_TRUE(holds(copy.index({Slice{0, 2}}), {8, 0}));
  EXPECT_TRUE(holds(x.index({Slice{0, 2}}), {16, 0}));
}

TEST(Compile, ViewsCanStartAnywhereAndHaveAnyStrides) {
  const auto body = [](const Tensor& a, const Tensor& b) { return std::pair(cumsum(a * b, 1), b.index({1})); };
  const auto fast = compile(body);
  const Tensor all = data({6, 4, 4});
  for (int i = 0; i < 18; ++i) {
    const Tensor a = all.index({i / 3});
    const Tensor b = i % 9 == 8 ? flip(a.T()) : all.index({i / 6});
    EXPECT_TRUE(same_bits(fast(a, b).first, body(a, b).first)) << i;
    EXPECT_TRUE(same_bits(fast(a, b).second, body(a, b).second)) << i;
  }
}

TEST(Compile, UnseededNumbersAreFresh) {
  const auto draw = compile([] { return std::pair(uniform(8), uniform(8, 3)); });
  std::set<std::vector<float>> seen;
  for (int call = 0; call < 5; ++call) {
    const auto [fresh, seeded] = draw();
    seen.insert(fresh.to_vector<float>());
    EXPECT_TRUE(same_bits(seeded, uniform(8, 3)));
  }
  EXPECT_EQ(seen.size(), 5);
}

TEST(Compile, ValuesCannotBeReadAndNothingIsLost) {
  Tensor count = asarray({0});
  const auto traced = [&](const std::function<void(const Tensor&)>& use) {
    compile([&](const Tensor& x) {
      count = count + 1;
      use(x * 2);
    })(ones(4));
  };
  EXPECT_RAISES(ArgumentError, "choose with where()",
                traced([](const Tensor& x) { static_cast<void>(sum(x).item<float>()); }));
  EXPECT_RAISES(ArgumentError, "is traced", traced([](const Tensor& x) { to_string(x); }));
  EXPECT_RAISES(ArgumentError, "as minlength", traced([](const Tensor& x) { bincount(astype(x, int32)); }));
  EXPECT_RAISES(ArgumentError, "depends on its values", traced([](const Tensor& x) { masked_select(x, x); }));
  EXPECT_TRUE(holds(count, {4}));
}

TEST(Compile, ABadIndexSpoilsOnlyWhatDependsOnIt) {
  const Tensor table = asarray({5, 6, 7});
  const auto look = compile([&](const Tensor& at) { return std::pair(take(table, at) + at, at * 2); });
  const auto put = compile([&](Tensor& x, const Tensor& at) { x.assign({Slice{0, 2}}, take(table, at)); });
  Tensor x = asarray({0, 0, 0});
  for (int call = 0; call < 3; ++call) {
    EXPECT_TRUE(holds(look(asarray({2, -3})).first, {9, 2}));
    const auto [spoiled, sound] = look(asarray({0, 3}));
    EXPECT_RAISES(IndexError, "[take] index 3", spoiled.to_vector<int>());
    EXPECT_RAISES(IndexError, "[take] index 3", look(spoiled * 0).second.to_vector<int>());
    EXPECT_TRUE(holds(sound, {0, 6}));
    put(x, asarray({1, 0}));
    EXPECT_RAISES(IndexError, "[take] index 9", put(x, asarray({9, 2})));
    EXPECT_TRUE(holds(x, {6, 5, 0}));
  }
}

TEST(Compile, ASingularMatrixRaisesWhereItWouldAndLosesNothing) {
  Tensor x = asarray({1.0, 2.0, 2.0, 4.0}, {2, 2});
  EXPECT_THROW(compile([&] { x = linalg::inv(x); })(), LinAlgError);
  EXPECT_TRUE(holds(x, {1, 2, 2, 4}));
  EXPECT_THROW(compile([&] { linalg::cholesky(-x); })(), LinAlgError);
}

TEST(Compile, BincountHasTheSizeOfItsMinlength) {
  const auto count = compile([](const Tensor& x) { return bincount(x, {.minlength = 3}); });
  EXPECT_TRUE(holds(count(asarray({2, 0, 2})), {1, 0, 2}));
  EXPECT_TRUE(holds(count(asarray({true, true})), {0, 2, 0}));
  EXPECT_RAISES(IndexError, "its minlength", count(asarray({2, 3, 2})).to_vector<int>());
  EXPECT_RAISES(IndexError, "index -1", count(asarray({2, -1, 2})).to_vector<int>());
}

TEST_F(CompiledKernels, AMatmulThatIsUsedLaterRunsOnce) {
  const Tensor a = data({40, 40});
  default_device().start_profile();
  compile([&] {
    const Tensor product = matmul(a, a);
    return matmul(a, relu(product)) + product;
  })();
  std::uint64_t launches = 0;
  for (const KernelProfile& kernel : default_device().stop_profile().kernels) launches += kernel.launches;
  EXPECT_EQ(launches, 3);
}

TEST(Compile, RunningOutOfMemoryKeepsWhatItWritesInPlace) {
  const Device small(DeviceOptions{.device = default_device().info().id, .max_memory_bytes = 1 << 20});
  Tensor x = asarray({1.0, 2.0}, {.device = small});
  const auto grow = compile([&] { x += sum(cumsum(ones(1 << 20, {.device = small}))); });
  EXPECT_THROW(grow(), OutOfMemoryError);
  EXPECT_TRUE(holds(x, {1, 2}));
}

TEST(Compile, APlanSurvivesADeviceThatIsFullForAWhile) {
  const Device small(DeviceOptions{.device = default_device().info().id, .max_memory_bytes = 4 << 20});
  Tensor x = asarray({0}, {.device = small});
  const auto add = compile([&] { x += max(cumsum(ones(1 << 19, {int32, small}), 0, {.dtype = int32})); });
  for (int call = 1; call <= 4; ++call) {
    add();
    const Tensor ballast = contiguous(zeros(600000, {.device = small}));
    EXPECT_THROW(add(), OutOfMemoryError);
    EXPECT_TRUE(holds(x, {call * 0x1p19}));
  }
}

TEST(Compile, ThreadsShareOne) {
  const Tensor weight = asarray({1.0, 2.0, 3.0});
  const auto inner = compile([](const Tensor& x) { return sum(x); });
  const auto step = compile([&](Tensor& total, double k) { total += inner(weight * k) - roll(weight, 1) * k; });
  std::vector<Tensor> totals(4);
  std::vector<std::jthread> threads;
  threads.reserve(totals.size());
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      totals[t] = zeros(3);
      for (int call = 0; call < 50; ++call) step(totals[t], t);
    });
  }
  threads.clear();
  for (int t = 0; t < 4; ++t) EXPECT_TRUE(holds(totals[t], {150.0 * t, 250.0 * t, 200.0 * t}));
}

TEST(Compile, JoinedReductionsAndTailsAgreeWithLoops) {
  Random random(5);
  for (const auto& [shape, axis] : {std::pair(Shape{3, 70001}, 1), {{9001, 6}, 0}, {{50, 9}, 1}}) {
    for (const DType dtype : {float32, int32}) {
      const Array a = Array::generate(shape, dtype, [&](const Shape&) { return pick(random, -99, 99); });
      const auto fast = compile([axis = axis, dtype](const Tensor& x) {
        return std::vector{max(x, axis), sum(x, axis, {.dtype = dtype}), min(x + 1, axis),
                           max(roll(x, 1, axis), axis) * 2 + 1};
      });
      std::vector<std::vector<double>> expected(4, std::vector<double>(shape[1 - axis]));
      for (std::int64_t i = 0; i < shape[1 - axis]; ++i) {
        std::vector<double> line(shape[axis]);
        for (std::int64_t k = 0; k < shape[axis]; ++k) line[k] = a.at(axis == 1 ? Shape{i, k} : Shape{k, i});
        expected[0][i] = std::ranges::max(line);
        expected[1][i] = std::accumulate(line.begin(), line.end(), 0.0);
        expected[2][i] = std::ranges::min(line) + 1;
        expected[3][i] = std::ranges::max(line) * 2 + 1;
      }
      const Tensor x = contiguous(a.scrambled(random));
      for (int call = 0; call < 12; ++call)
        EXPECT_TRUE(holds(fast(x)[call % 4], expected[call % 4])) << shape << dtype << call;
    }
  }
}

TEST_F(CompiledKernels, ALoopOverSeveralArraysIsOneKernel) {
  const auto body = [](Tensor a, Tensor b, Tensor c) {
    for (int step = 0; step < 20; ++step) std::tie(a, b, c) = std::tuple(a - b * c, b + a * 0.1, c * 0.9 + b * 0.01);
    return std::vector{a, b, c};
  };
  const std::array in{data(5000, 1), data(5000, 2), data(5000, 3)};
  std::vector<Tensor> results;
  const Counters counters = counted([&] { results = compile(body)(in[0], in[1], in[2]); });
  EXPECT_EQ(counters.dispatches, 1);
  EXPECT_EQ(counters.peak_bytes, 3 * 4 * 5000);
  for (std::size_t i = 0; i < 3; ++i) EXPECT_TRUE(same_bits(results[i], body(in[0], in[1], in[2])[i]));
}

TEST_F(CompiledKernels, ReductionsShareAPassAndTakeTheirTails) {
  const Tensor x = data(1000);
  const bool is_cpu = default_device().info().backend == "cpu";
  const auto several = compile([&] { return std::tuple(min(x), max(x), sum(x * x), sum(x * x)); });
  EXPECT_EQ(counted([&] { several(); }).dispatches, is_cpu ? 3 : 1);
  const auto norm = compile([&] { return sqrt(sum(x * x)) + 1; });
  EXPECT_EQ(counted([&] { norm(); }).dispatches, is_cpu ? 2 : 1);
  const auto scaled = compile([&](const Tensor& k) { return x * (1 / (k + 1)); });
  const Tensor k = data({});
  EXPECT_EQ(counted([&] { scaled(k); }).dispatches, 1);
}

TEST_F(CompiledKernels, NothingIsSharedAtTheCostOfMemory) {
  const Tensor x = data({300, 300});
  const auto body = [&] {
    const Tensor first = sum(cumsum(x, 0));
    const Tensor second = sum(cumsum(x * first, 1));
    return sum(cumsum(x, 0) * second);
  };
  const std::uint64_t plain = counted([&] { compute(body()); }).peak_bytes;
  EXPECT_LE(counted([&] { compile(body)(); }).peak_bytes, plain + 4096);
}

}  // namespace
}  // namespace test
