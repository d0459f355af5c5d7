#include <thread>

#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

Array random_indices(const Shape& shape, std::int64_t low, std::int64_t size, Random& random) {
  return Array::generate(shape, int32, [&](const Shape&) { return static_cast<double>(pick(random, low, size - 1)); });
}

Shape spliced(const Shape& outer, int axis, const Shape& inner) {
  std::vector<std::int64_t> sizes(outer.begin(), outer.end());
  sizes.insert(sizes.erase(sizes.begin() + axis), inner.begin(), inner.end());
  return sizes;
}

// Where an element of take's result lies in x.
Shape source_of(const Shape& at, const Shape& x, const Array& indices, int axis) {
  const std::size_t rank = indices.shape.size();
  Shape source = x;
  for (int i = 0; i < std::ssize(x); ++i) {
    if (i != axis) source[i] = at[i < axis ? i : i + rank - 1];
  }
  source[axis] = (static_cast<std::int64_t>(indices.at(std::span(at.begin() + axis, rank))) + x[axis]) % x[axis];
  return source;
}

Array taken(const Array& x, const Array& indices, int axis) {
  return Array::generate(spliced(x.shape, axis, indices.shape), x.dtype,
                         [&](const Shape& at) { return x.at(source_of(at, x.shape, indices, axis)); });
}

Array scattered(Array x, const Array& indices, const Array& values, int axis) {
  Array::generate(spliced(x.shape, axis, indices.shape), x.dtype, [&](const Shape& at) {
    const Shape target = source_of(at, x.shape, indices, axis);
    std::int64_t position = 0;
    for (std::size_t i = 0; i < target.size(); ++i) position = position * x.shape[i] + target[i];
    return x.values[position] += values.at(at);
  });
  for (double& value : x.values) value = stored(value, x.dtype);
  return x;
}

class EachDtypeIndexed : public testing::TestWithParam<DType> {};
INSTANTIATE_TEST_SUITE_P(Take, EachDtypeIndexed, testing::ValuesIn(all_dtypes));

TEST_P(EachDtypeIndexed, Embedding) {
  Random random(1);
  for (const Shape& shape : std::vector<Shape>{{1, 1}, {9, 4}, {300, 64}, {500, 37}, {9000, 3}, {3, 5000}}) {
    const Array table = Array::random(shape, GetParam(), random);
    const Array indices = random_indices({3, shape[1] > 100 ? 2 : 41}, 0, shape[0], random);
    EXPECT_TRUE(matches(embedding(table.tensor(), indices.tensor()), taken(table, indices, 0)));
  }
}

TEST_P(EachDtypeIndexed, EachAxisOfAView) {
  Random random(2);
  const Array x = Array::random({6, 45, 19}, GetParam(), random);
  for (const int axis : {0, 1, 2}) {
    const Array indices = random_indices({2, 20}, -x.shape[axis], x.shape[axis], random);
    EXPECT_TRUE(matches(take(x.scrambled(random), indices.scrambled(random), axis), taken(x, indices, axis)));
    const Array values = Array::random(spliced(x.shape, axis, indices.shape), x.dtype, random);
    EXPECT_TRUE(matches(scatter_add(x.scrambled(random), indices.tensor(), values.scrambled(random), axis),
                        scattered(x, indices, values, axis)));
  }
}

TEST(Take, AlongAnAxis) {
  Random random(3);
  const std::vector<std::tuple<Shape, Shape, int>> cases{
      {{70, 90}, {70, 8}, 1}, {{70, 90}, {101, 90}, 0}, {{1, 5, 8}, {3, 2, 1}, 1}, {{4, 6000}, {1, 9}, 1}};
  for (const auto& [shape, index_shape, along] : cases) {
    const int axis = along;
    const Array x = Array::random(shape, float32, random);
    const Array indices = random_indices(index_shape, -shape[axis], shape[axis], random);
    Shape result = index_shape;
    for (int i = 0; i < std::ssize(result); ++i) result[i] = i == axis ? result[i] : std::max(result[i], shape[i]);
    const Array expected = Array::generate(result, float32, [&](Shape at) {
      at[axis] = (static_cast<std::int64_t>(indices.at(at)) + x.shape[axis]) % x.shape[axis];
      return x.at(at);
    });
    EXPECT_TRUE(matches(take_along_axis(x.tensor(), indices.tensor(), axis), expected));
    EXPECT_TRUE(matches(take_along_axis(x.scrambled(random), indices.scrambled(random), axis), expected));
  }
}

TEST(Take, FlattenedPendingAndEmpty) {
  const Tensor x = reshape(arange(6) * 10, {2, 3});
  EXPECT_TRUE(holds(take(x.T(), arange(3) * 2 - 1), {50, 30, 40}));
  EXPECT_TRUE(matches(take(x, asarray(1, {uint8}), -1), {2, int32, {10, 40}}));
  EXPECT_TRUE(matches(take(x, zeros(0), 0), {{0, 3}, int32}));
  Tensor many = zeros(2, {int32});
  for (int i = 0; i < 20; ++i) many = contiguous(arange(2)) - many;
  EXPECT_TRUE(holds(take(x, many + 1), {10, 10}));
  EXPECT_RAISES(DTypeError, "indices are integers", take(x, ones(1)));
  EXPECT_RAISES(IndexError, "axis 0 of size 0", take(zeros(0), asarray({0})));
  EXPECT_RAISES(ShapeError, "must be 2-d", embedding(ones(3), asarray({0})));
  EXPECT_RAISES(ShapeError, "do not suit shape (2, 3)", take_along_axis(x, zeros({3, 1}, {int32})));
  EXPECT_RAISES(LimitError, "9 dimensions", take(x, zeros({1, 1, 1, 1, 1, 1, 1, 1}, {int32}), 0));
}

TEST(ScatterAdd, AnyNumberOfRepeats) {
  Random random(4);
  const std::vector<std::pair<Shape, int>> cases{{{1, 1}, 40000},  {{7, 1}, 1025},  {{9000, 1}, 9000},
                                                 {{5, 130}, 1100}, {{300, 33}, 32}, {{2, 5000}, 33}};
  for (const auto& [shape, count] : cases) {
    const Array x = Array::random(shape, float32, random);
    const Array indices = random_indices(count, -shape[0], shape[0], random);
    const Array values = Array::random({count, shape[1]}, float32, random);
    EXPECT_TRUE(matches(scatter_add(x.tensor(), indices.tensor(), values.tensor()), scattered(x, indices, values, 0)));
  }
}

TEST(ScatterAdd, ValuesAndAccuracy) {
  const Tensor x = contiguous(zeros({3, 2}));
  const Tensor indices = asarray({2, 0, 2});
  EXPECT_TRUE(holds(reshape(scatter_add(x, indices, asarray({1, 2})), -1), {1, 2, 0, 0, 2, 4}));
  EXPECT_EQ(count_nonzero(x).item<int>(), 0);
  EXPECT_TRUE(holds(scatter_add(zeros(3), indices, asarray({inf, nan, 1.0})), {nan, 0, inf}));
  EXPECT_TRUE(holds(scatter_add(asarray({16777217, 0, INT32_MAX}), indices, 1), {16777218, 0, INT32_MIN + 1}));
  EXPECT_TRUE(matches(scatter_add(zeros(1), zeros(100000, {int32}), 0.1), {1, float32, {100000 * double{0.1F}}}, 16));
  Tensor own = contiguous(zeros(5000));
  EXPECT_LT(counted([&] { own = scatter_add(std::move(own), indices, 1); }).peak_bytes, 1000);
  EXPECT_RAISES(DTypeError, "cannot add float32 to a tensor of int32", scatter_add(arange(3), indices, 0.5));
  EXPECT_RAISES(ShapeError, "(3,) do not broadcast to a selection of shape (3, 2)", scatter_add(x, indices, ones(3)));
}

TEST(BadIndex, GivesItsValueWhenRead) {
  const Tensor x = contiguous(ones({4, 5}));
  const auto read = [](const Tensor& result) { return result.to_vector<double>(); };
  EXPECT_RAISES(IndexError, "[take] index 5 is out of range for axis 1 of size 5", read(take(x, asarray({0, 5}), 1)));
  EXPECT_RAISES(IndexError, "index -21 is", read(take(x, asarray({-20, -21}))));
  EXPECT_RAISES(IndexError, "index 4294967295 is", read(take(x, asarray({UINT32_MAX}))));
  EXPECT_RAISES(IndexError, "index -2147483648 or less is", read(take_along_axis(x, asarray({INT32_MIN}, {1, 1}))));
  EXPECT_RAISES(IndexError, "[scatter_add] index 4 is", read(scatter_add(x, asarray({4}), 1)));
  EXPECT_RAISES(IndexError, "index 9000 is", read(embedding(ones({9000, 2}), arange(9001))));
}

TEST(BadIndex, ReachesAllThatDependsOnItAndNothingElse) {
  const Tensor x = contiguous(arange(4));
  const Tensor before = take(x, asarray({3}));
  const Tensor bad = take(x, asarray({0, 1, 7, 2}));
  const Tensor after = take(x, asarray({2}));
  for (const char* formula : {"b + 1",
                              "b[::-1]",
                              "sum(b)",
                              "b @ x",
                              "concat([x, b])",
                              "pad(b, 1)",
                              "y = x + 0; y[0] = b[0]; y",
                              "y = compute(x + 0); y += b; y",
                              "cumsum(b)",
                              "sort(b)",
                              "argsort(b)",
                              "topk(b, 1)[1]",
                              "histogram(b)[0]",
                              "histogram(b)[1]",
                              "histogram(b, 2, (0, 1))[0]",
                              "bincount(b)",
                              "bincount(x, b)",
                              "x[b > 0]",
                              "b[x > 0]",
                              "nonzero(b)[0]",
                              "take(x, b)",
                              "take(b, x)",
                              "scatter_add(b, x, 1)",
                              "scatter_add(x, b, 1)",
                              "scatter_add(x, x, b)",
                              "masked_fill(x, b, 0)"}) {
    EXPECT_RAISES(IndexError, "index 7 is", eval(formula, {{"b", bad}, {"x", x}}).to_vector<double>()) << formula;
  }
  EXPECT_RAISES(IndexError, "index 7 is", to_string(bad));
  EXPECT_TRUE(holds(before + after + take(x, asarray({1})), {6}));
  EXPECT_TRUE(holds(x + zeros_like(bad), {0, 1, 2, 3}));
}

TEST(BadIndex, SurvivesALongLoopThatNeverReads) {
  const Tensor x = contiguous(arange(4));
  for (const int bad_turn : {-1, 0, 130, 299}) {
    Tensor total = zeros(1, {int32});
    const Counters counters = counted([&] {
      for (int turn = 0; turn < 300; ++turn) total = total + take(x, full(1, turn == bad_turn ? 4 : 1));
    });
    EXPECT_EQ(counters.bytes_downloaded, 0);
    if (bad_turn < 0) {
      EXPECT_TRUE(holds(total, {300}));
    } else {
      EXPECT_RAISES(IndexError, "index 4 is", total.item<int>());
    }
  }
}

TEST(BadIndex, EachThreadGetsItsOwnOutcome) {
  const Tensor x = contiguous(arange(4));
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([=] {
      for (int turn = 0; turn < 20; ++turn) {
        if (i < 4) {
          EXPECT_TRUE(holds(masked_select(take(x, full(2, i)), asarray({0, 1})), {static_cast<double>(i)}));
        } else {
          EXPECT_RAISES(IndexError, "index " + std::to_string(i), take(x, full(1, i)).item<int>());
        }
      }
    });
  }
}

}  // namespace
}  // namespace test
