#include <algorithm>

#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;
using Values = std::vector<double>;
using Combine = std::function<double(double, double)>;

Array scanned(const Array& x, int axis, ScanOptions options, DType dtype, double start, const Combine& combine) {
  return x.along(axis, dtype, [&](Values line) {
    if (options.reverse) std::ranges::reverse(line);
    double total = start;
    for (double& value : line) {
      const double before = std::exchange(total, combine(total, value));
      if (!is_floating(dtype)) total = stored(total, dtype);
      value = stored(options.exclusive ? before : total, dtype);
    }
    if (options.reverse) std::ranges::reverse(line);
    return line;
  });
}

Array summed(const Array& x, int axis, ScanOptions options = {}) {
  return scanned(x, axis, options, options.dtype.value_or(x.dtype == int32 ? int64 : x.dtype), 0, std::plus());
}

bool is_real_gpu() {
  const std::string kind = default_device().info().kind;
  return kind != "software" && kind != "cpu";
}

// Their totals carry from word to word.
Array large_integers(const Shape& shape, Random& random) {
  return Array::generate(shape, int32,
                         [&](const Shape&) { return static_cast<double>(pick(random, INT32_MIN, INT32_MAX)); });
}

class EachDirection : public testing::TestWithParam<std::tuple<bool, bool>> {
 protected:
  // Half of them keep to 32 bits.
  ScanOptions options{std::get<0>(GetParam()), std::get<1>(GetParam()),
                      std::get<0>(GetParam()) == std::get<1>(GetParam()) ? int64 : int32};
  Random random{1};
};
INSTANTIATE_TEST_SUITE_P(Scan, EachDirection, testing::Combine(testing::Bool(), testing::Bool()));

TEST_P(EachDirection, OneRowOfAnyLength) {
  for (const int n : {1, 2, 3, 4, 5, 31, 2047, 2048, 2049, 4097, 8191, 8192, 8193, 70001, 300002}) {
    const Array x = large_integers(n, random);
    EXPECT_TRUE(matches(cumsum(x.tensor(), 0, options), summed(x, 0, options)));
  }
}

TEST_P(EachDirection, RowsOfAnyLength) {
  for (const Shape& shape : std::vector<Shape>{{9000, 1},
                                               {5001, 2},
                                               {3001, 3},
                                               {2100, 4},
                                               {2001, 5},
                                               {300, 32},
                                               {301, 33},
                                               {5, 2047},
                                               {3, 8192},
                                               {3, 8193},
                                               {2, 40003},
                                               {2, 270001}}) {
    const Array x = large_integers(shape, random);
    EXPECT_TRUE(matches(cumsum(x.tensor(), 1, options), summed(x, 1, options)));
  }
}

TEST_P(EachDirection, ColumnsOfAnyLength) {
  for (const Shape& shape : std::vector<Shape>{{1, 2, 9000},
                                               {1, 100001, 3},
                                               {1, 9001, 32},
                                               {1, 300, 1100},
                                               {2, 301, 37},
                                               {2000, 3, 2},
                                               {3, 2100, 8},
                                               {1, 1100, 1027}}) {
    const Array x = large_integers(shape, random);
    EXPECT_TRUE(matches(cumsum(x.tensor(), 1, options), summed(x, 1, options)));
  }
}

// These are cut up in a way of their own, from a size that is larger on a real GPU.
TEST(Scan, TallColumns) {
  Random random(1);
  const std::int64_t count = is_real_gpu() ? 8400000 : 70000;
  for (const auto& [matrices, width] : {std::pair(1, 64), {1, 100}, {3, 101}, {1, 500}}) {
    const ScanOptions options{.exclusive = width == 100, .reverse = width > 100, .dtype = width == 101 ? int64 : int32};
    const Array x = large_integers({matrices, count / (matrices * width), width}, random);
    EXPECT_TRUE(matches(cumsum(x.tensor(), 1, options), summed(x, 1, options)));
  }
}

TEST(Scan, Views) {
  Random random(2);
  for (int turn = 0; turn < 12; ++turn) {
    const Array x = large_integers({pick(random, 1, 9), pick(random, 1, 40), pick(random, 1, 40)}, random);
    const ScanOptions options{.reverse = turn % 2 == 1};
    if (turn % 4 == 3) {
      EXPECT_TRUE(matches(cumsum(x.scrambled(random), {}, options), summed(x.flat(), 0, options)));
    } else {
      EXPECT_TRUE(matches(cumsum(x.scrambled(random), turn % 4, options), summed(x, turn % 4, options)));
    }
  }
  EXPECT_TRUE(holds(reshape(cumsum(broadcast_to(asarray({1, 2}), {3, 2}), 0), -1), {1, 2, 2, 4, 3, 6}));
}

class EachDtypeScanned : public testing::TestWithParam<DType> {};
INSTANTIATE_TEST_SUITE_P(Scan, EachDtypeScanned, testing::ValuesIn(all_dtypes));

TEST_P(EachDtypeScanned, SumsAndExtremes) {
  const DType dtype = GetParam();
  Random random(3);
  const Array x = Array::random({71, 45}, dtype, random);
  const DType total = dtype == bool_ ? int32 : is_floating(dtype) ? dtype : dtype == int32 ? int64 : uint64;
  const auto smaller = [](double a, double b) { return std::min(a, b); };
  const auto larger = [](double a, double b) { return std::max(a, b); };
  const ScanOptions exclusive{.exclusive = true};
  for (const int axis : {0, 1}) {
    EXPECT_TRUE(matches(cumsum(x.tensor(), axis), scanned(x, axis, {}, total, 0, std::plus())));
    EXPECT_TRUE(matches(cummin(x.tensor(), axis, exclusive),
                        scanned(x, axis, exclusive, dtype, cast(inf, float32, dtype), smaller)));
  }
  const double lowest = dtype == bool_ ? 0 : cast(-inf, float32, dtype);
  EXPECT_TRUE(matches(cummax(x.tensor(), -1, exclusive), scanned(x, 1, exclusive, dtype, lowest, larger)));
}

// Such totals share a word with their neighbours.
TEST(Scan, NarrowTotalsWrap) {
  Random random(7);
  for (const DType dtype : {int8, uint8, int16, uint16}) {
    for (const Shape& shape : std::vector<Shape>{{71, 45}, {40, 64}}) {
      const Array x = Array::generate(shape, dtype, [&](const Shape&) {
        return stored(static_cast<double>(2 * pick(random, 0, 32767) + 1), dtype);
      });
      for (const int axis : {0, 1}) {
        EXPECT_TRUE(matches(cumsum(x.tensor(), axis, {.dtype = dtype}), summed(x, axis, {.dtype = dtype})));
        EXPECT_TRUE(
            matches(cumprod(x.tensor(), axis, {.dtype = dtype}), scanned(x, axis, {}, dtype, 1, std::multiplies())));
      }
    }
  }
}

TEST(Scan, Products) {
  Random random(4);
  const Shape shape{3, 9001, 2};
  const Array odd =
      Array::generate(shape, uint32, [&](const Shape&) { return static_cast<double>(2 * pick(random, 0, 99) + 1); });
  const Array near_one = Array::generate(shape, float32, [&](const Shape&) {
    return std::array{0.5, 2.0, -1.0, 1.0, 1.0, 1.0, 1.0, 1.0}[pick(random, 0, 7)];
  });
  for (const Array& x : {odd, near_one}) {
    EXPECT_TRUE(matches(cumprod(x.tensor(), 1, {.dtype = x.dtype}), scanned(x, 1, {}, x.dtype, 1, std::multiplies()), 0,
                        1.2e-38));
    EXPECT_TRUE(matches(cumprod(x.tensor(), {}, {.dtype = x.dtype}),
                        scanned(x.flat(), 0, {}, x.dtype, 1, std::multiplies()), 0, 1.2e-38));
  }
  // No stretch may overflow on its own.
  const Tensor steep = asarray({0x1p-100F, 1.0F, 1.0F, 1.0F, 0x1p100F, 0x1p100F, 0x1p-90F, 1.0F});
  EXPECT_TRUE(holds(cumprod(steep), {0x1p-100, 0x1p-100, 0x1p-100, 0x1p-100, 1, 0x1p100, 0x1p10, 0x1p10}));
  EXPECT_TRUE(holds(prod(steep), {0x1p10}));
  EXPECT_TRUE(holds(cumprod(asarray({2.0, inf, -1.0, 0.0, 3.0})), {2, inf, -inf, nan, nan}));
}

TEST(Scan, SpecialValues) {
  const Tensor x = asarray({-0.0, -0.0, 1.0, inf, -inf, 2.0});
  EXPECT_TRUE(holds(cumsum(x), {-0.0, -0.0, 1, inf, nan, nan}));
  EXPECT_TRUE(holds(cumsum(x, 0, {.exclusive = true}), {0, 0, 0, 1, inf, nan}));
  const Tensor y = asarray({2.0, -inf, 3.0, nan, inf, 1.0});
  EXPECT_TRUE(holds(cummax(y), {2, 2, 3, nan, nan, nan}));
  EXPECT_TRUE(holds(cummin(y, 0, {.reverse = true}), {nan, nan, nan, nan, 1, 1}));
  EXPECT_TRUE(holds(cumsum(asarray({2048, 1, 1}, {.dtype = float16})), {2048, 2048, 2050}));
}

TEST(Scan, FloatsAreAccurateAndRepeat) {
  const Tensor x = contiguous(uniform(1 << 19, 5));
  const Tensor first = cumsum(x);
  EXPECT_TRUE(matches(first, summed({x.shape(), float32, x.to_vector<double>()}, 0), 16));
  for (int turn = 0; turn < 3; ++turn) EXPECT_EQ(count_nonzero(cumsum(x) != first).item<int>(), 0);
}

// A running total has both properties, and inverse distributions and survival curves rely on them.
TEST(Scan, FloatsNeverStepBackAndStayWhereATermIsNeutral) {
  const auto expect_steps = [](const Tensor& terms, const Tensor& totals, double neutral, bool rises) {
    const Tensor before = totals.index({Slice{}, Slice{0, -1}});
    const Tensor now = totals.index({Slice{}, Slice{1, {}}});
    const Tensor is_neutral = terms.index({Slice{}, Slice{1, {}}}) == neutral;
    const Tensor is_right = where(is_neutral, now == before, rises ? now >= before : now <= before);
    EXPECT_EQ(count_nonzero(is_right).item<std::int64_t>(), is_right.size());
  };
  // A real GPU's groups of tiles are larger.
  const std::int64_t longest = is_real_gpu() ? 7000001 : 300001;
  for (const DType dtype : {float32, float64}) {
    // These would take most of a minute to compile.
    const DeviceInfo info = default_device().info();
    if (dtype == float64 && info.kind == "software" && !info.has_native_float64) continue;
    for (const Shape& shape : std::vector<Shape>{
             {1, longest, 1}, {3, 40003, 1}, {99, 301, 1}, {1, 100001, 3}, {2, 9001, 32}, {1, longest / 80, 100}}) {
      SCOPED_TRACE(testing::PrintToString(std::tuple(dtype, shape[1], shape[2])));
      const Tensor u = astype(uniform(shape, 7), dtype) / 3;
      const Tensor terms = contiguous(where(u < 0.2, where(u < 0.1, 0, u * 1e-7), u));
      const Tensor factors = contiguous(1 - terms * (64.0 / static_cast<double>(shape[1])));
      expect_steps(terms, cumsum(terms, 1), 0, true);
      expect_steps(factors, cumprod(factors, 1), 1, false);
    }
  }
}

TEST(Scan, EdgesAndErrors) {
  EXPECT_TRUE(matches(cumsum(asarray(3)), {1, int64, {3}}));
  EXPECT_TRUE(matches(cumsum(zeros({2, 0}, {bool_}), 1), {{2, 0}, int32}));
  EXPECT_TRUE(matches(cummax(zeros({2, 0})), {0, float32}));
  EXPECT_RAISES(ShapeError, "[cumsum] axis 2 is out of range", cumsum(ones({2, 2}), 2));
  EXPECT_RAISES(ArgumentError, "cannot reduce, scan", map(ones(3), [](auto v) { return cumsum(v); }));
}

using ScanCost = OnRoomyDevice;

// Workgroups only race on a real GPU, so the others get a token of this.
TEST_F(ScanCost, ManyLongScansAreAllExact) {
  const auto [count, turns] = is_real_gpu() ? std::pair(1 << 24, 1000) : std::pair(1 << 21, 2);
  Random random(6);
  const Array x = large_integers(count, random);
  for (const DType dtype : {int32, int64}) {
    const Tensor input = contiguous(astype(x.tensor(), dtype));
    const Tensor expected = summed(x, 0, {.dtype = dtype}).tensor();
    for (int turn = 0; turn < turns; ++turn) {
      const Tensor added = (arange(count, {dtype}) + 1) * turn;
      ASSERT_EQ(count_nonzero(cumsum(input + turn, 0, {.dtype = dtype}) != expected + added).item<int>(), 0) << turn;
    }
  }
}

TEST_F(ScanCost, OnePassLittleScratchAndNoWait) {
  const Tensor x = contiguous(uniform({1 << 16, 4}));
  for (const std::optional<int> axis : {std::optional<int>(), std::optional(1), std::optional(0)}) {
    const Counters counters = counted([&] { cumsum(abs(x) + 1, axis); });
    EXPECT_LE(counters.dispatches, axis == 0 ? 2 : 1);
    EXPECT_LT(counters.peak_bytes, 1.02 * 4 * static_cast<double>(x.size()));
    EXPECT_EQ(counters.bytes_downloaded, 0);
  }
}

}  // namespace
}  // namespace test
