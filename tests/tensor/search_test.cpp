#include <algorithm>

#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

// NaN comes last.
bool before(double a, double b) { return a < b || (!std::isnan(a) && std::isnan(b)); }

Array places(const Array& row, const Array& values, bool right) {
  return Array::generate(values.shape, int32, [&](const Shape& i) {
    const double value = values.at(i);
    const auto counts = [&](double x) { return right ? !before(value, x) : before(x, value); };
    return static_cast<double>(std::ranges::count_if(row.values, counts));
  });
}

TEST(SearchSorted, CountsWhatComesBefore) {
  Random random(1);
  for (const DType dtype : all_dtypes) {
    for (const std::int64_t length : {0, 1, 2, 7, 64, 9001}) {
      Array row = Array::random(length, dtype, random);
      std::ranges::sort(row.values);
      const Array values = Array::random({3, 41}, dtype, random);
      for (const bool right : {false, true}) {
        EXPECT_TRUE(matches(searchsorted(row.tensor(), values.tensor(), {right ? "right" : "left"}),
                            places(row, values, right)))
            << dtype << " " << length;
      }
    }
  }
}

TEST(SearchSorted, TakesViewsAndPendingValuesLargerThanABinding) {
  Random random(2);
  const Array row = Array::generate(501, float32, [](const Shape& i) { return static_cast<double>(i[0] - 250) / 16; });
  const Array values = Array::random({70, 131}, float32, random);
  EXPECT_TRUE(matches(searchsorted(row.scrambled(random), values.scrambled(random) * 1), places(row, values, false)));
  EXPECT_TRUE(holds(searchsorted(contiguous(arange(10)).index({Slice{3}}), asarray({0, 4, 99})), {0, 1, 7}));
}

TEST(SearchSorted, OrdersSpecialValuesAsSortDoes) {
  const Tensor row = asarray({-inf, -1.0, -0.0, 0.0, inf, nan, -nan});
  const Tensor values = asarray({-inf, 0.0, -0.0, inf, nan, -nan});
  EXPECT_TRUE(holds(searchsorted(row, values), {0, 2, 2, 4, 5, 5}));
  EXPECT_TRUE(holds(searchsorted(row, values, {"right"}), {1, 4, 4, 5, 7, 7}));
}

TEST(SearchSorted, DoesNotNarrowWhatItLooksFor) {
  const Tensor bytes = asarray({1, 2, 255}, {uint8});
  EXPECT_TRUE(holds(searchsorted(bytes, 300), {3}));
  EXPECT_TRUE(holds(searchsorted(bytes, -1), {0}));
  EXPECT_TRUE(holds(searchsorted(bytes, 1.5), {1}));
  EXPECT_TRUE(holds(searchsorted(asarray({2048}, {float16}), 2049), {1}));
  EXPECT_TRUE(holds(searchsorted(asarray({2048}, {float16}), asarray({2049})), {1}));
  EXPECT_TRUE(holds(searchsorted(asarray({1U, 4000000000U}), 4000000001U), {2}));
  EXPECT_TRUE(holds(eval("searchsorted([30, 10, 20], [15, 30], 'right', sorter=[1, 2, 0])"), {1, 3}));
}

TEST(SearchSorted, RefusesWhatCannotWork) {
  EXPECT_RAISES(ShapeError, "1-d", searchsorted(ones({2, 2}), 1));
  EXPECT_RAISES(ArgumentError, "'middle'", searchsorted(ones(2), 1, {"middle"}));
  EXPECT_RAISES(ShapeError, "sorter", searchsorted(ones(2), 1, {.sorter = arange(3)}));
  EXPECT_RAISES(DTypeError, "sorter", searchsorted(ones(2), 1, {.sorter = ones(2)}));
  EXPECT_RAISES(IndexError, "index 5", searchsorted(ones(2), 1, {.sorter = asarray({0, 5})}).item<int>());
}

}  // namespace
}  // namespace test
