#include <algorithm>
#include <numeric>

#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;
using Values = std::vector<double>;

struct Wanted {
  bool descending = false;
  bool nan_first = false;
  std::int64_t count = -1;  // Or all.
};

Array ordered(const Array& x, int axis, Wanted wanted, bool indices) {
  return x.along(axis, indices ? int32 : x.dtype, [&](const Values& line) {
    std::vector<std::size_t> order(line.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) {
      return std::pair(std::isnan(line[i]) != wanted.nan_first, std::isnan(line[i]) ? 0
                                                                : wanted.descending ? -line[i]
                                                                                    : line[i]);
    });
    Values result(wanted.count < 0 ? line.size() : wanted.count);
    for (std::size_t i = 0; i < result.size(); ++i)
      result[i] = indices ? static_cast<double>(order[i]) : line[order[i]];
    return result;
  });
}

// Every byte differs between them, there are ties, and floats have all the special values.
Array varied(const Shape& shape, DType dtype, Random& random) {
  return Array::generate(shape, dtype, [&](const Shape&) {
    const auto large = static_cast<double>(pick(random, INT32_MIN, INT32_MAX));
    if (dtype == bool_) return static_cast<double>(large > 0);
    if (pick(random, 0, 3) > 0)
      return stored(is_floating(dtype) ? std::ldexp(large, static_cast<int>(pick(random, -45, -15))) : large, dtype);
    return is_floating(dtype) ? std::array{nan, -nan, inf, -inf, 0.0, -0.0, 1.0}[pick(random, 0, 6)]
                              : stored(static_cast<double>(pick(random, -2, 2)), dtype);
  });
}

void check_sorts(const Array& x, const Tensor& tensor, int axis, bool descending) {
  EXPECT_TRUE(matches(sort(tensor, axis, {descending}), ordered(x, axis, {descending}, false)));
  EXPECT_TRUE(matches(argsort(tensor, axis, {descending}), ordered(x, axis, {descending}, true)));
}

TEST(Sort, RowsOfAnyLength) {
  Random random(1);
  bool descending = false;
  for (const Shape& shape : std::vector<Shape>{{5, 1},
                                               {700, 2},
                                               {300, 7},
                                               {70, 32},
                                               {300, 33},
                                               {70, 64},
                                               {70, 65},
                                               {9, 1000},
                                               {3, 1024},
                                               {3, 1025},
                                               {2, 2049},
                                               {2, 4096},
                                               {3, 4097},
                                               {1, 20001}}) {
    const Array x = varied(shape, float32, random);
    check_sorts(x, x.tensor(), 1, descending = !descending);
  }
}

class EachDtypeSorted : public testing::TestWithParam<DType> {};
INSTANTIATE_TEST_SUITE_P(Sort, EachDtypeSorted, testing::ValuesIn(all_dtypes));

TEST_P(EachDtypeSorted, EachAxisOfAView) {
  Random random(2);
  for (const Shape& shape : std::vector<Shape>{{3, 150, 5}, {1, 4200, 2}}) {
    const Array x = varied(shape, GetParam(), random);
    for (const int axis : {0, 1, 2}) check_sorts(x, x.scrambled(random), axis, shape[0] == 1);
    EXPECT_TRUE(matches(argsort(x.scrambled(random), std::nullopt), ordered(x.flat(), 0, {}, true)));
  }
}

TEST_P(EachDtypeSorted, TopK) {
  Random random(3);
  for (const auto& [shape, k] :
       std::vector<std::pair<Shape, int>>{{{2, 9, 3}, 9}, {{1, 30001, 1}, 1}, {{2, 9001, 2}, 70}, {{300, 259, 1}, 5}}) {
    const Array x = varied(shape, GetParam(), random);
    for (const bool largest : {true, false}) {
      const auto [values, indices] = topk(x.tensor(), k, 1, {largest});
      EXPECT_TRUE(matches(values, ordered(x, 1, {largest, largest, k}, false)));
      EXPECT_TRUE(matches(indices, ordered(x, 1, {largest, largest, k}, true)));
    }
  }
}

TEST(Sort, TopKOfDistinctValues) {
  const Tensor x = contiguous(normal({3, 20011}, 7));
  const Array host{x.shape(), float32, x.to_vector<double>()};
  for (const int k : {1, 10, 1000, 5000})
    EXPECT_TRUE(matches(topk(x, k).indices, ordered(host, 1, {true, true, k}, true)));
  EXPECT_TRUE(holds(topk(arange(20011), 2).indices, {20010, 20009}));
}

TEST(Sort, ZerosKeepTheirSigns) {
  EXPECT_TRUE(holds(sort(asarray({0.0, nan, -0.0, -1.0, 0.0})), {-1, 0, -0.0, 0, nan}));
  EXPECT_TRUE(holds(sort(asarray({-0.0, nan, 0.0, 1.0}), 0, {.descending = true}), {1, -0.0, 0, nan}));
}

TEST(Sort, EdgesAndErrors) {
  EXPECT_TRUE(matches(argsort(zeros({2, 0})), {{2, 0}, int32}));
  EXPECT_TRUE(matches(sort(asarray(2.0), std::nullopt), {1, float32, {2}}));
  EXPECT_TRUE(matches(topk(ones({2, 3}), 0).values, {{2, 0}, float32}));
  EXPECT_TRUE(matches(topk(ones({0, 3}), 2).indices, {{0, 2}, int32}));
  EXPECT_RAISES(ArgumentError, "k is 4, and must be from 0 to 3", topk(ones(3), 4));
  EXPECT_RAISES(ShapeError, "[argsort] axis 1", argsort(ones(3), 1));
}

using SortCost = OnRoomyDevice;

TEST_F(SortCost, LongRowsTakeOneMoreCopy) {
  Random random(4);
  for (const Shape& shape : std::vector<Shape>{{1, 1200007}, {300, 4200}}) {
    const Array x = varied(shape, float32, random);
    const Tensor tensor = x.tensor();
    const double bytes = 4.0 * static_cast<double>(tensor.size());
    EXPECT_TRUE(matches(argsort(tensor), ordered(x, 1, {}, true)));
    const Counters counters = counted([&] { sort(-tensor); });
    EXPECT_LT(counters.peak_bytes, 2.04 * bytes + 0x1p19);
    EXPECT_EQ(counters.bytes_downloaded, 0);
    EXPECT_LT(counted([&] { topk(tensor, 3); }).peak_bytes, 0.3 * bytes);
  }
}

}  // namespace
}  // namespace test
