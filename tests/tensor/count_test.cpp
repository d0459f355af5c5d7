// tests/cli/test_histogram.py compares with NumPy itself.
#include <algorithm>

#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;
using Values = std::vector<double>;

// NumPy's linspace, in T.
template <class T>
Values edges_between(T low, T high, std::int64_t bins) {
  if (low == high) std::tie(low, high) = std::pair(low - T{0.5}, high + T{0.5});
  const T step = (high - low) / static_cast<T>(bins);
  Values edges(bins + 1, high);
  for (std::int64_t i = 0; i < bins; ++i) edges[i] = std::min(static_cast<T>(i) * step + low, high);
  return edges;
}

Values rounded(Values values, DType dtype) {
  for (double& value : values) value = stored(value, dtype);
  return values;
}

testing::AssertionResult agrees(const Histogram& actual, const Array& x, const Values& edges) {
  Array counts{edges.size() - 1, int32, Values(edges.size() - 1)};
  for (const double value : x.values) {
    if (value >= edges.front() && value <= edges.back())
      ++counts.values[std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin() - 1];
  }
  const DType dtype = x.dtype == float16 ? float16 : float32;
  const testing::AssertionResult same_edges = matches(actual.edges, {edges.size(), dtype, rounded(edges, dtype)});
  return same_edges ? matches(actual.counts, counts) : same_edges;
}

// Edges, their neighbours, and values between them.
Array around(const Values& edges, Random& random) {
  Array x;
  for (int i = 0; i < 6000; ++i) {
    const auto edge =
        static_cast<float>(edges[i < 2 ? i * (edges.size() - 1) : pick(random, 0, std::ssize(edges) - 1)]);
    const double between =
        edges.front() + (edges.back() - edges.front()) * static_cast<double>(pick(random, 0, 99999)) / 1e5;
    x.values.insert(x.values.end(), {edge, std::nextafter(edge, HUGE_VALF), std::nextafter(edge, -HUGE_VALF),
                                     static_cast<float>(between)});
  }
  x.values.insert(x.values.end(), {nan, -nan, inf, -inf, 0.0, -0.0});
  return x.flat();
}

TEST(Histogram, FloatsOnAndBesideEdges) {
  Random random(1);
  for (const std::int64_t bins : {1, 2, 7, 256, 1000, 4092, 4097, 12000, 70000}) {
    for (const auto& [low, high] : {std::pair(-1.0, 1.0), {0.1, 0.7}, {1000.0, 1001.0}, {-3e38, 3e38}, {2.0, 2.0}}) {
      const Values edges = rounded(edges_between(low, high, bins), float32);
      const Array x = around(edges, random);
      EXPECT_TRUE(agrees(histogram(x.tensor(), {bins, {low, high}}), x, edges)) << bins << " bins from " << low;
    }
  }
}

TEST(Histogram, FloatsInTheirOwnRange) {
  Random random(2);
  for (int turn = 0; turn < 40; ++turn) {
    const float low = static_cast<float>(pick(random, -99999, 99999)) / 777;
    const float high = low + static_cast<float>(pick(random, 1, 99999)) / 333;
    const std::int64_t bins = pick(random, 1, 3000);
    const Values edges = edges_between(low, high, bins);
    Array x = around(edges, random);
    std::erase_if(x.values, [&](double value) { return std::isfinite(value) && (value < low || value > high); });
    EXPECT_TRUE(agrees(histogram(x.flat().tensor(), {bins}), x, edges)) << bins << " bins from " << low;
  }
  EXPECT_TRUE(holds(histogram(asarray({3.0, 3.0}), {2}).edges, {2.5, 3, 3.5}));
  EXPECT_TRUE(holds(histogram(asarray({nan, inf}), {2}).edges, {0, 0.5, 1}));
  EXPECT_TRUE(holds(histogram(asarray({-3e38, 1.0, 3e38}), {2}).counts, {1, 2}));
  EXPECT_TRUE(holds(nonzero(histogram(asarray({1e-36, 1.501e-36, 2e-36})).counts)[0], {0, 128, 255}));
  EXPECT_TRUE(holds(histogram(zeros(0), {2}).counts, {0, 0}));
}

TEST(Histogram, IntegersAreExact) {
  Random random(3);
  const std::vector<std::tuple<DType, double, double>> ranges{{int32, 0, 10},
                                                              {int32, -7, 23},
                                                              {int32, -100, -1},
                                                              {int32, 16777217, 16777317},
                                                              {int32, INT32_MIN, INT32_MAX},
                                                              {int32, 0, 0},
                                                              {int32, -5, -5},
                                                              {int32, INT32_MAX, INT32_MAX},
                                                              {uint32, 3, UINT32_MAX},
                                                              {uint8, 0, 255},
                                                              {bool_, 0, 1}};
  for (const auto& [dtype, low, high] : ranges) {
    for (const std::int64_t bins : {1, 10, 100, 255, 300, 4999}) {
      const Values edges = edges_between(low, high, bins);
      Array x{{}, dtype};
      for (const double edge : edges) {
        for (const int off : {-1, 0, 1}) x.values.push_back(std::clamp(std::round(edge) + off, low, high));
      }
      const Tensor tensor = x.flat().tensor();
      EXPECT_TRUE(agrees(histogram(tensor, {bins}), x, edges)) << bins << " bins from " << low;
      for (const auto& [from, to] :
           {std::pair(low, high), {low + 0.25, low + 0.75}, {low - 1e10, high + 1e10}, {5e9, 6e9}, {-6e9, -5e9}}) {
        EXPECT_TRUE(agrees(histogram(tensor, {bins, {from, to}}), x, edges_between(from, to, bins)))
            << bins << " bins from " << from;
      }
    }
  }
}

TEST(Histogram, ViewsHalvesAndOneFullBin) {
  Random random(4);
  const Array x = Array::random({9, 50, 61}, float16, random);
  EXPECT_TRUE(agrees(histogram(x.scrambled(random), {30, {-1, 2}}), x, rounded(edges_between(-1.0, 2.0, 30), float16)));
  const Tensor same = contiguous(full(100001, 0.3));
  for (const std::int64_t bins : {256, 20000})
    EXPECT_EQ(max(histogram(same, {bins, {0, 1}}).counts).item<int>(), 100001);
}

TEST(Histogram, Errors) {
  EXPECT_RAISES(ArgumentError, "at least 1", histogram(ones(1), {0}));
  EXPECT_RAISES(LimitError, "16777217 bins are over the limit of 16777216", histogram(ones(1), {max_bins + 1}));
  EXPECT_RAISES(ArgumentError, "ends before it starts", histogram(ones(1), {.range = {1, 0}}));
  EXPECT_RAISES(ArgumentError, "not finite", histogram(ones(1), {.range = {0, nan}}));
  EXPECT_RAISES(ArgumentError, "does not fit in float16", histogram(ones(1, {float16}), {.range = {0, 1e5}}));
}

TEST(Bincount, CountsAndWeights) {
  Random random(5);
  for (const int highest : {0, 9, 5000, 30000}) {
    const Array x = Array::generate(20001, int32, [&](const Shape& at) {
      return static_cast<double>(at[0] == 5 ? highest : pick(random, 0, highest));
    });
    const Array weights = Array::random(x.shape, float32, random);
    Array counts{std::max(highest + 1, 12), int32, Values(std::max(highest + 1, 12))};
    Array sums{counts.shape, float32, counts.values};
    for (std::size_t i = 0; i < x.values.size(); ++i) {
      ++counts.values[static_cast<std::size_t>(x.values[i])];
      sums.values[static_cast<std::size_t>(x.values[i])] += weights.values[i];
    }
    EXPECT_TRUE(matches(bincount(x.tensor(), {.minlength = 12}), counts));
    EXPECT_TRUE(matches(bincount(x.tensor(), {weights.tensor(), 12}), sums));
  }
  EXPECT_TRUE(holds(bincount(asarray({1, 0, 1}) > 0), {1, 2}));
  EXPECT_TRUE(matches(bincount(zeros(0, {int32}), {.minlength = 1}), {1, int32, {0}}));
  EXPECT_RAISES(ArgumentError, "negative value -3", bincount(asarray({4, -3})));
  EXPECT_RAISES(DTypeError, "takes integers", bincount(ones(1)));
  EXPECT_RAISES(ShapeError, "weights of shape (3,)", bincount(asarray({1}), {ones(3)}));
  EXPECT_RAISES(LimitError, "over the limit", bincount(asarray({UINT32_MAX})));
}

using CountCost = OnRoomyDevice;

TEST_F(CountCost, NoTemporaryAndNoWait) {
  const Tensor x = contiguous(uniform(1 << 18) - 0.5);
  for (const HistogramOptions& options : {HistogramOptions{}, HistogramOptions{.range = {0, 1}}}) {
    const Counters counters = counted([&] { histogram(abs(x), options); });
    EXPECT_LT(counters.peak_bytes, 4 * x.size() / 50);
    EXPECT_EQ(counters.bytes_downloaded, 0);
  }
  const Counters counters = counted([&] { bincount(astype(abs(x) * 99, int32)); });
  EXPECT_LT(counters.peak_bytes, 4 * x.size() / 50);
  EXPECT_EQ(counters.bytes_downloaded, 4);
}

TEST_F(CountCost, TheMostBins) {
  const Tensor counts = histogram(asarray({0.0, 0x1p-24, 0.5, 1 - 0x1p-24, 1.0}), {max_bins, {0, 1}}).counts;
  EXPECT_TRUE(holds(nonzero(counts)[0], {0, 1, max_bins / 2.0, max_bins - 1}));
  EXPECT_TRUE(holds(masked_select(counts, counts), {1, 1, 1, 2}));
}

}  // namespace
}  // namespace test
