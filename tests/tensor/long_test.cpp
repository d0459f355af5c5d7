// The routines on 64-bit dtypes, with values that 32 bits would lose, and more of them than a small binding holds.
#include <algorithm>
#include <numeric>

#include "support/array.hpp"

namespace {

using namespace wgx;

constexpr std::int64_t rows = 67;
constexpr std::int64_t columns = 139;

template <class T>
class Longs : public testing::Test {
 protected:
  using Values = std::vector<T>;

  // Their sums are exact in a double too. Many differ only in their low word.
  Longs() {
    test::Random random(1);
    for (T& value : values) {
      const std::int64_t whole = test::pick(random, -20, 20) * (std::int64_t{1} << 33) + test::pick(random, 0, 99);
      value = static_cast<T>(whole);
    }
    x = asarray(values, {rows, columns});
  }

  // Integers wrap.
  static T add(T a, T b) {
    return std::integral<T> ? static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b)) : a + b;
  }

  [[nodiscard]] Values transposed() const {
    Values result(values.size());
    for (std::int64_t i = 0; i < rows * columns; ++i) result[i % columns * rows + i / columns] = values[i];
    return result;
  }

  static Values read(const Tensor& result) {
    EXPECT_EQ(result.dtype(), detail::dtype_for<T>());
    return result.to_vector<T>();
  }

  Values values = Values(rows * columns);
  Tensor x;
};

using LongTypes = testing::Types<double, std::int64_t, std::uint64_t>;
TYPED_TEST_SUITE(Longs, LongTypes);

TYPED_TEST(Longs, Move) {
  const auto& values = this->values;
  EXPECT_EQ(this->read(contiguous(this->x.T())), this->transposed());
  EXPECT_EQ(this->read(take(this->x, arange(rows * columns - 1, -1, -1, {int64}))),
            std::vector(values.rbegin(), values.rend()));
  auto kept = values;
  std::erase_if(kept, [&](TypeParam value) { return value <= values[0]; });
  EXPECT_EQ(this->read(masked_select(this->x, this->x > values[0])), kept);
  Tensor target = zeros({columns, rows}, {this->x.dtype()});
  target.assign({Slice{}, arange(rows)}, this->x.T());
  EXPECT_EQ(this->read(target), this->transposed());
}

TYPED_TEST(Longs, ReduceAndScan) {
  const auto& values = this->values;
  auto running = values;
  std::partial_sum(values.begin(), values.end(), running.begin(), this->add);
  EXPECT_EQ(this->read(cumsum(this->x)), running);
  EXPECT_EQ(this->read(sum(this->x))[0], running.back());
  running = values;
  for (std::int64_t i = columns; i < rows * columns; ++i) running[i] = this->add(running[i], running[i - columns]);
  EXPECT_EQ(this->read(cumsum(this->x, 0)), running);
  running.erase(running.begin(), running.end() - columns);
  EXPECT_EQ(this->read(sum(this->x, 0)), running);
  EXPECT_EQ(this->read(scatter_add(zeros({1, columns}, {this->x.dtype()}), zeros(rows, {int64}), this->x)), running);
  EXPECT_EQ(this->read(max(this->x))[0], std::ranges::max(values));
  EXPECT_EQ(argmin(this->x).template item<std::int64_t>(), std::ranges::min_element(values) - values.begin());
  running = values;
  std::partial_sum(values.rbegin(), values.rend(), running.rbegin(), std::ranges::min);
  EXPECT_EQ(this->read(cummin(this->x, {}, {.reverse = true})), running);
}

TYPED_TEST(Longs, SortAndSearch) {
  const auto& values = this->values;
  for (const std::int64_t length : {rows * columns, columns, std::int64_t{7}}) {
    const std::int64_t count = rows * columns / length * length;
    std::vector<std::int64_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::int64_t i) { return std::pair(i / length, values[i]); });
    std::vector<TypeParam> sorted;
    sorted.reserve(count);
    for (std::int64_t& i : order) sorted.push_back(values[std::exchange(i, i % length)]);
    const Tensor lines = reshape(reshape(this->x, -1).index({Slice{0, count}}), {-1, length});
    EXPECT_EQ(this->read(sort(lines)), sorted) << length;
    EXPECT_EQ(argsort(lines).to_vector<std::int64_t>(), order) << length;
    if (count > length) continue;
    for (std::int64_t i = 0; i < count; ++i) order[i] = std::ranges::lower_bound(sorted, values[i]) - sorted.begin();
    EXPECT_EQ(searchsorted(asarray(sorted), this->x).template to_vector<std::int64_t>(), order);
    EXPECT_EQ(this->read(topk(lines, 3).values), std::vector(sorted.rbegin(), sorted.rbegin() + 3));
  }
}

TYPED_TEST(Longs, Multiply) {
  constexpr std::int64_t n = 36;
  std::vector<TypeParam> expected(rows * n, 1);
  for (std::int64_t i = 0; i < rows * n; ++i) {
    for (std::int64_t k = 0; k < columns; ++k)
      expected[i] = this->add(expected[i], this->values[i / n * columns + k] * ((k * n + i % n) % 5));
  }
  const Tensor small = astype(reshape(arange(columns * n) % 5, {columns, n}), this->x.dtype());
  EXPECT_EQ(this->read(matmul(this->x, small) + 1), expected);
}

TEST(Doubles, AProductOverflowsOnlyIfTheWholeDoes) {
  const Tensor x = where(arange(6000) % 2 == 0, full({}, 0x1p900), 0x1p-900);
  EXPECT_EQ(prod(x).item<double>(), 1);
  EXPECT_EQ(cumprod(x).index({Slice{-2}}).to_vector<double>(), (std::vector{0x1p900, 1.0}));
}

TEST(Dtypes, DataKeepsItsOwnAndListsTheirDigits) {
  EXPECT_EQ(asarray(std::vector{0.5}).dtype(), float64);
  EXPECT_EQ(asarray(std::vector<std::int16_t>{-3}).dtype(), int16);
  EXPECT_EQ(asarray({0.1, 2.0}).dtype(), float32);
  EXPECT_EQ(asarray({0.1, 1700000030.0}).dtype(), float64);
  EXPECT_EQ(sum(arange(100000)).item<std::int64_t>(), 4999950000);
  EXPECT_EQ(sum(arange(100000), {}, {.dtype = int32}).item<std::int32_t>(), 704982704);
  EXPECT_EQ((asarray({std::complex(1.0F, 2.0F)}) * std::complex(0.0, 1.0)).item<std::complex<float>>(),
            std::complex(-2.0F, 1.0F));
  EXPECT_RAISES(DTypeError, "cannot be read exactly", asarray(std::vector{(std::int64_t{1} << 53) + 1}).item<double>());
}

template <class T>
constexpr bool can_be_written = requires(T x) { static_cast<T>(x).assign({0}, 1); };
static_assert(can_be_written<Tensor&> && !can_be_written<Tensor&&>, "a write to a temporary would be lost");

}  // namespace
