// Views, writes through an index, and joining.
#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

TEST(Index, SlicesAsPythonDoes) {
  const Tensor x = arange(6);
  EXPECT_TRUE(holds(x.index({Slice{1, -1}}), {1, 2, 3, 4}));
  EXPECT_TRUE(holds(x.index({Slice{.step = -2}}), {5, 3, 1}));
  EXPECT_TRUE(holds(x.index({Slice{-100, 100, 4}}), {0, 4}));
  EXPECT_TRUE(holds(x.index({Slice{100, -100, -5}}), {5, 0}));
  EXPECT_TRUE(holds(x.index({Slice{4, 2}}), {}));
  EXPECT_TRUE(holds(x.index({Slice{INT64_MAX, INT64_MIN, INT64_MIN}}), {5}));
  const Tensor cube = reshape(arange(24), {2, 3, 4});
  EXPECT_TRUE(matches(cube.index({-1, ellipsis, newaxis, 2}), {{3, 1}, int32, {14, 18, 22}}));
  EXPECT_TRUE(matches(cube.index({1, 2, 3}), {{}, int32, {23}}));
  EXPECT_RAISES(IndexError, "index 6 is out of range for axis 0 of size 6", x.index({6}));
  EXPECT_RAISES(IndexError, "too many", x.index({0, 0}));
  EXPECT_RAISES(IndexError, "one ellipsis", x.index({ellipsis, ellipsis}));
  EXPECT_RAISES(ArgumentError, "step", x.index({Slice{.step = 0}}));
}

TEST(Views, HaveNumPysShapes) {
  const Tensor x = reshape(arange(6), {1, 2, 3});
  EXPECT_TRUE(matches(x.T(), {{3, 2, 1}, int32, {0, 3, 1, 4, 2, 5}}));
  EXPECT_TRUE(matches(flip(squeeze(x), -1), {{2, 3}, int32, {2, 1, 0, 5, 4, 3}}));
  EXPECT_TRUE(matches(reshape(x.T(), {-1, 3}), {{2, 3}, int32, {0, 3, 1, 4, 2, 5}}));
  EXPECT_EQ(expand_dims(x, {0, -1}).shape(), Shape(1, 1, 2, 3, 1));
  EXPECT_EQ(reshape(zeros({0, 3}), {3, -1}).shape(), Shape(3, 0));
  EXPECT_RAISES(ShapeError, "cannot arrange 6 elements in shape (4, -1)", reshape(x, {4, -1}));
  EXPECT_RAISES(ShapeError, "more than one -1", reshape(x, {-1, -1}));
  EXPECT_RAISES(ShapeError, "not of size 1", squeeze(x, 1));
  EXPECT_RAISES(ShapeError, "given twice", permute_dims(x, {0, 0, 1}));
  EXPECT_RAISES(ShapeError, "all the axes", permute_dims(x, {0, 1}));
  EXPECT_RAISES(ShapeError, "cannot broadcast", broadcast_to(x, {2, 3}));
  EXPECT_RAISES(LimitError, "limit of 8", expand_dims(x, {0, 1, 2, 3, 4, 5}));
}

TEST(Views, CopyNothing) {
  const Tensor x = contiguous(uniform({4, 6, 8}));
  const Counters counters = counted([&] {
    compute(x.T(), flip(x), x.index({1, Slice{.step = 2}}), broadcast_to(x, {5, 4, 6, 8}), reshape(x, {24, 8}),
            reshape(x.index({ellipsis, Slice{0, 4}}), {24, 2, 2}), contiguous(x.index({2})));
  });
  EXPECT_EQ(counters.dispatches, 0);
  EXPECT_EQ(counters.peak_bytes, 0);
}

TEST(Views, OfEveryDTypeReadBack) {
  Random random(6);
  for (const DType dtype : all_dtypes) {
    for (const Shape& shape : {Shape{}, {37}, {5, 8}, {3, 0}, {90, 70}, {3, 4, 5}}) {
      const Array x = Array::random(shape, dtype, random);
      EXPECT_TRUE(matches(x.scrambled(random), x)) << name(dtype);
    }
  }
}

// What lies round the selection guards against a write that strays.
TEST(SliceUpdate, WritesTheSelectionAndNothingElse) {
  Random random(7);
  for (const DType dtype : {bool_, float16, int32}) {
    for (const auto& [first, count, step] : std::vector<std::array<std::int64_t, 3>>{
             {0, 140, 1}, {0, 5, 1}, {4, 8, 1}, {3, 130, 1}, {1, 40, 3}, {100, 33, -1}, {7, 0, 1}}) {
      for (const std::int64_t rows : {1, 60}) {
        const Array x = Array::random({rows + 2, 140}, dtype, random);
        const Array value = Array::random({rows, count}, dtype, random);
        const Tensor before = x.tensor();
        const Tensor after =
            slice_update(before, {Slice{1, -1}, Slice{first, first + count * step, step}}, value.tensor());
        Array expected = x;
        for (std::int64_t i = 0; i < rows * count; ++i)
          expected.values[(1 + i / count) * 140 + first + i % count * step] = value.values[i];
        EXPECT_TRUE(matches(after, expected)) << name(dtype) << " from " << first;
        EXPECT_TRUE(matches(before, x));
      }
    }
  }
}

TEST(SliceUpdate, BroadcastsCastsAndMayReadItsTarget) {
  Tensor x = contiguous(arange(5));
  x.assign({Slice{1}}, x.index({Slice{0, -1}}));
  EXPECT_TRUE(holds(x, {0, 0, 1, 2, 3}));
  EXPECT_TRUE(holds(slice_update(x, {Slice{3}}, full({1, 1}, 7.9)), {0, 0, 1, 7, 7}));
  EXPECT_TRUE(holds(slice_update(broadcast_to(asarray({1}), 3), {1}, 5), {1, 5, 1}));
  EXPECT_RAISES(ShapeError, "cannot write shape (2,) over a selection of shape (4,)", x.assign({Slice{1}}, ones(2)));
  EXPECT_TRUE(holds(x, {0, 0, 1, 2, 3}));
}

TEST(Join, ConcatAndStackAlongEachAxis) {
  Random random(8);
  for (const DType dtype : {uint8, float16, float32}) {
    for (int axis = 0; axis < 3; ++axis) {
      Shape other{3, 5, 7};
      other[axis] = 2;
      const Array a = Array::random({3, 5, 7}, dtype, random);
      const Array b = Array::random(other, dtype, random);
      other[axis] += a.shape[axis];
      EXPECT_TRUE(matches(concat({a.tensor(), b.scrambled(random)}, axis), Array::generate(other, dtype, [&](Shape i) {
                            if (i[axis] < a.shape[axis]) return a.at(i);
                            i[axis] -= a.shape[axis];
                            return b.at(i);
                          })));
    }
  }
  EXPECT_TRUE(matches(stack({arange(2), ones(2) / 2}, -1), {{2, 2}, float32, {0, 0.5, 1, 0.5}}));
  EXPECT_TRUE(holds(concat({zeros(0), ones(1)}), {1}));
  EXPECT_RAISES(ShapeError, "cannot join shapes (2, 3) and (2, 4) along axis 0", concat({ones({2, 3}), ones({2, 4})}));
  EXPECT_RAISES(ShapeError, "differ", stack({ones(2), ones(3)}));
  EXPECT_RAISES(ArgumentError, "at least one", concat({}));
}

TEST(Join, Roll) {
  const Tensor x = reshape(arange(6), {2, 3});
  EXPECT_TRUE(matches(roll(x, 1), {{2, 3}, int32, {5, 0, 1, 2, 3, 4}}));
  EXPECT_TRUE(holds(roll(x, -7, 1), {1, 2, 0, 4, 5, 3}));
  EXPECT_TRUE(holds(roll(x, {1, 2}, {0, 1}), {4, 5, 3, 1, 2, 0}));
  EXPECT_TRUE(holds(roll(zeros(0), 3), {}));
}

// Which element stands at position i of a padded axis, or -1 for the constant.
std::int64_t padded_source(std::int64_t i, std::int64_t size, PadMode mode) {
  if (mode == PadMode::constant) return i >= 0 && i < size ? i : -1;
  if (mode == PadMode::edge || size == 1) return std::clamp<std::int64_t>(i, 0, size - 1);
  if (mode == PadMode::wrap) return (i % size + size) % size;
  while (i < 0 || i >= size) i = i < 0 ? -i : 2 * (size - 1) - i;
  return i;
}

TEST(Join, PadInEachModeAndByMoreThanTheSize) {
  Random random(9);
  for (const PadMode mode : {PadMode::constant, PadMode::edge, PadMode::reflect, PadMode::wrap}) {
    for (const Shape& shape : {Shape{4, 5}, {1, 2}, {3, 12}}) {
      const Array x = Array::random(shape, shape[0] == 3 ? uint8 : float32, random);
      EXPECT_TRUE(matches(pad(x.tensor(), {{2, 3}, {11, 14}}, {mode, 9}),
                          Array::generate({shape[0] + 5, shape[1] + 25}, x.dtype, [&](const Shape& i) {
                            const Shape from{padded_source(i[0] - 2, shape[0], mode),
                                             padded_source(i[1] - 11, shape[1], mode)};
                            return from[0] < 0 || from[1] < 0 ? 9 : x.at(from);
                          })));
    }
  }
  EXPECT_TRUE(holds(pad(zeros(0), 1, {.constant_values = -inf}), {-inf, -inf}));
  EXPECT_TRUE(holds(pad(ones(1), {{1, 2}}), {0, 1, 0, 0}));
  static_assert(!std::is_constructible_v<PadWidth, int>);
  EXPECT_RAISES(ShapeError, "empty", pad(zeros(0), 1, {PadMode::edge}));
  EXPECT_RAISES(ArgumentError, "negative", pad(zeros(2), -1));
}

}  // namespace
}  // namespace test
