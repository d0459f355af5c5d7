// New tensors, and reading them.
#include <numbers>

#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

TEST(Asarray, TakesASnapshotOfAnyDType) {
  std::vector<float> data{1, 2, 3, 4};
  const Tensor x = asarray(data, {-1, 2});
  data[0] = 9;
  EXPECT_TRUE(matches(x, {{2, 2}, float32, {1, 2, 3, 4}}));
  EXPECT_TRUE(matches(asarray(std::vector<std::int8_t>{-128}), {1, int8, {-128}}));
  EXPECT_TRUE(matches(asarray(std::vector<std::uint16_t>{65535}), {1, uint16, {65535}}));
  EXPECT_TRUE(matches(asarray(std::vector<std::uint64_t>{4294967295}), {1, uint64, {4294967295}}));
  EXPECT_TRUE(matches(asarray(std::vector<bool>{true, false}), {2, bool_, {1, 0}}));
  EXPECT_TRUE(matches(asarray(2.5), {{}, float32, {2.5}}));
  EXPECT_TRUE(matches(asarray(std::vector<std::int64_t>{1, 2147483648}), {2, int64, {1, 2147483648}}));
  EXPECT_RAISES(ShapeError, "4 elements", asarray(data, Shape{3}));
}

TEST(Reading, ConvertsOnlyWhatStaysExact) {
  const Tensor x = asarray({16777217, 1});
  EXPECT_EQ(x.to_vector<std::int64_t>(), (std::vector<std::int64_t>{16777217, 1}));
  EXPECT_EQ((x > 1).to_vector<bool>(), (std::vector<bool>{true, false}));
  EXPECT_RAISES(DTypeError, "16777217 cannot be read exactly as float32", x.to_vector<float>());
  EXPECT_RAISES(DTypeError, "astype", asarray(0.5).item<int>());
  EXPECT_RAISES(ShapeError, "[item]", x.item<int>());
  EXPECT_RAISES(ArgumentError, "no value", Tensor().shape());
  EXPECT_RAISES(ArgumentError, "no value", Tensor() + 1);
}

// Sizes round the staging buffers, from an odd offset, between guard bytes.
TEST(Reading, TransfersOfAnySizeTouchJustTheirBytes) {
  for (const std::size_t n : {1U, 3U, 262143U, 262145U, (8U << 20U) - 1, (8U << 20U) + 1, (41U << 20U) + 2}) {
    std::vector<std::uint8_t> data(n + 1);
    for (std::size_t i = 0; i <= n; ++i) data[i] = static_cast<std::uint8_t>(i % 251);
    std::vector<std::uint8_t> back(n + 2, 255);
    asarray(data).index({Slice{1}}).copy_to(std::span(back).subspan(1, n));
    data[0] = 255;
    data.push_back(255);
    EXPECT_TRUE(back == data) << n;
  }
}

TEST(Make, Constants) {
  EXPECT_TRUE(matches(full(2, 7), {2, int32, {7, 7}}));
  EXPECT_TRUE(matches(full({}, true), {{}, bool_, {1}}));
  EXPECT_TRUE(matches(ones_like(zeros(3, {uint8})), {3, uint8, {1, 1, 1}}));
  EXPECT_TRUE(matches(full_like(arange(1), 2.5, {float16}), {1, float16, {2.5}}));
  EXPECT_TRUE(matches(zeros_like(ones({2, 0})), {{2, 0}, float32, {}}));
  EXPECT_TRUE(matches(eye(2, 3, {.k = 1, .dtype = int32}), {{2, 3}, int32, {0, 1, 0, 0, 0, 1}}));
  EXPECT_TRUE(holds(eye(2, {.k = std::int64_t{1} << 32}), {0, 0, 0, 0}));
  EXPECT_RAISES(ShapeError, "negative", zeros({2, -1}));
  EXPECT_RAISES(LimitError, "limit of 2147483647", zeros({1 << 16, 1 << 15}));
  EXPECT_RAISES(LimitError, "limit of 2147483647", zeros({INT64_MAX, INT64_MAX, 0}));
  EXPECT_RAISES(LimitError, "limit is 8", zeros({1, 1, 1, 1, 1, 1, 1, 1, 1}));
}

TEST(Make, Arange) {
  EXPECT_TRUE(matches(arange(5, -2, -3), {3, int32, {5, 2, -1}}));
  EXPECT_TRUE(matches(arange(16777216, 16777218), {2, int32, {16777216, 16777217}}));
  EXPECT_TRUE(matches(arange(254, 256, {uint8}), {2, uint8, {254, 255}}));
  EXPECT_TRUE(matches(arange(3, 1), {0, int32, {}}));
  EXPECT_TRUE(matches(arange(0, 1, 0.1), Array::generate(10, float32, [](const Shape& i) {
                        return stored(0.1 * static_cast<double>(i[0]), float32);
                      })));
  EXPECT_RAISES(ArgumentError, "steps of 0", arange(0, 1, 0));
  EXPECT_RAISES(DTypeError, "256 does not fit", arange(257, {uint8}));
  EXPECT_RAISES(LimitError, "over the limit", arange(inf));
}

TEST(Make, LinspaceIsAccurateNearZeroAndExactAtItsEnds) {
  for (const auto& [start, stop, count] : std::vector<std::tuple<double, double, int>>{
           {-1, 1, 11}, {-3.7, 900.1, 100001}, {1e-30, 1, 7}, {5, -5, 4}, {2, 2, 3}}) {
    const double step = (stop - start) / (count - 1);
    const double first = start;
    EXPECT_TRUE(matches(
        linspace(start, stop, count),
        Array::generate(count, float32, [&](const Shape& i) { return first + static_cast<double>(i[0]) * step; }), 2));
    EXPECT_TRUE(holds(linspace(start, stop, count).index({Slice{.step = count - 1}}),
                      {stored(start, float32), stored(stop, float32)}));
  }
  EXPECT_TRUE(holds(linspace(0, 1, 4, {.endpoint = false}), {0, 0.25, 0.5, 0.75}));
  EXPECT_TRUE(holds(linspace(3, 9, 1), {3}));
  EXPECT_TRUE(holds(linspace(3, 9, 0), {}));
  EXPECT_TRUE(holds(linspace(-1, 2, 3, {.dtype = int32}), {-1, 0, 2}));
}

std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> c, std::uint32_t k0, std::uint32_t k1) {
  for (int round = 0; round < 10; ++round, k0 += 0x9e3779b9, k1 += 0xbb67ae85) {
    const std::uint64_t p = 0xd2511f53ULL * c[0];
    const std::uint64_t q = 0xcd9e8d57ULL * c[2];
    c = {static_cast<std::uint32_t>(q >> 32U) ^ c[1] ^ k0, static_cast<std::uint32_t>(q),
         static_cast<std::uint32_t>(p >> 32U) ^ c[3] ^ k1, static_cast<std::uint32_t>(p)};
  }
  return c;
}

double fraction(std::uint64_t seed, std::uint64_t number) {
  const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
  return (philox({low(number >> 2U), low(number >> 34U), 0, 0}, low(seed), low(seed >> 32U))[number % 4] >> 8U) *
         0x1p-24;
}

TEST(Make, RandomNumbersArePhilox) {
  // Random123's published answer for a counter and key of zeros.
  ASSERT_EQ(philox({}, 0, 0), (std::array<std::uint32_t, 4>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  const std::uint64_t seed = 0xfedcba9876543210;
  for (const std::uint64_t offset : {0ULL, 0x7fffffffbULL}) {  // The second carries into the upper word.
    EXPECT_TRUE(matches(uniform({3, 333}, seed, offset), Array::generate({3, 333}, float32, [&](const Shape& i) {
                          return fraction(seed, offset + 333 * i[0] + i[1]);
                        })));
    EXPECT_TRUE(matches(normal(999, seed, offset),
                        Array::generate(999, float32,
                                        [&](const Shape& i) {
                                          const std::uint64_t n = offset + i[0];
                                          const double angle = 2 * std::numbers::pi * fraction(seed, n | 1U);
                                          return std::sqrt(-2 * std::log(fraction(seed, n & ~1ULL) + 0x1p-24)) *
                                                 (n % 2 == 0 ? std::cos(angle) : std::sin(angle));
                                        }),
                        8, 1e-12));
  }
  const Tensor many = normal(1 << 18, 3);
  EXPECT_NEAR(mean(many).item<double>(), 0, 0.01);
  EXPECT_NEAR(wgx::std(many).item<double>(), 1, 0.01);
  EXPECT_LT(max(uniform(1 << 16, 0, 0, {float16})).item<double>(), 1);
  EXPECT_RAISES(DTypeError, "gives floats", uniform(1, 0, 0, {int32}));
}

}  // namespace
}  // namespace test
