#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

// The inputs are small multiples of 1/8, so every order of summing gives the same result.
Array product(const Array& a, const Array& b, const Shape& shape) {
  const std::size_t last = shape.size() - 1;
  return Array::generate(shape, a.dtype, [&](const Shape& at) {
    Shape left = at;
    Shape right = at;
    double total = 0;
    for (std::int64_t k = 0; k < a.shape.back(); ++k) {
      left[last] = right[last - 1] = k;
      total += a.at(left) * b.at(right);
    }
    return stored(total, a.dtype);
  });
}

Tensor stored_transposed(const Array& x) { return contiguous(x.tensor().T()).T(); }

TEST(Matmul, SizesStraddleEveryTile) {
  Random random(12);
  for (const Shape& mkn : {Shape{1, 1, 1},
                           {3, 5, 2},
                           {1, 300, 70},
                           {70, 300, 1},
                           {1, 5000, 1},
                           {9, 1, 9},
                           {15, 7, 17},
                           {16, 16, 128},
                           {32, 32, 32},
                           {33, 17, 31},
                           {64, 8, 64},
                           {65, 15, 63},
                           {260, 20, 30},
                           {301, 3, 3},
                           {4, 4, 132},
                           {12, 3000, 10},
                           {40, 1100, 36},
                           {127, 33, 129}}) {
    SCOPED_TRACE(to_string(mkn));
    const Array a = Array::random({mkn[0], mkn[1]}, float32, random);
    const Array b = Array::random({mkn[1], mkn[2]}, float32, random);
    const Array expected = product(a, b, {mkn[0], mkn[2]});
    EXPECT_TRUE(matches(matmul(a.tensor(), b.tensor()), expected));
    EXPECT_TRUE(matches(matmul(stored_transposed(a), stored_transposed(b)), expected));
    EXPECT_TRUE(matches(matmul(a.scrambled(random), b.scrambled(random)), expected));
  }
}

// Enough outputs for the largest tiles.
// They are for the large tiles, which tiny bindings would never reach.
using LargeMatmul = OnRoomyDevice;

TEST_F(LargeMatmul, LargeOutputs) {
  Random random(13);
  for (const Shape& mkn : {Shape{1536, 32, 1536}, {1409, 19, 1535}, {700, 36, 644}}) {
    const Array a = Array::random({mkn[0], mkn[1]}, float32, random);
    const Array b = Array::random({mkn[1], mkn[2]}, float32, random);
    const Array expected = product(a, b, {mkn[0], mkn[2]});
    EXPECT_TRUE(matches(matmul(a.tensor(), b.tensor()), expected));
    EXPECT_TRUE(matches(matmul(stored_transposed(a), stored_transposed(b)), expected));
  }
}

TEST(Matmul, OtherDTypes) {
  Random random(14);
  for (const DType dtype : {int32, uint32, float16}) {
    for (const std::int64_t n : {1, 21, 300}) {
      const Array a = Array::random({19, 45}, dtype, random);
      const Array b = Array::random({45, n}, dtype, random);
      EXPECT_TRUE(matches(matmul(a.tensor(), b.scrambled(random)), product(a, b, {19, n}))) << name(dtype);
    }
  }
  EXPECT_TRUE(holds(max(matmul(full({20, 3}, 16777217), full({3, 20}, 256))), {768}));  // It wraps, and is exact.
  EXPECT_TRUE(holds(min(matmul(ones({20, 4096}, {float16}), ones({4096, 20}, {float16}))), {4096}));
  EXPECT_EQ(matmul(ones({2, 2}, {int32}), ones({2, 2}, {float16})).dtype(), float32);
}

TEST(Matmul, BatchesBroadcast) {
  Random random(15);
  const std::vector<std::array<Shape, 3>> cases{
      {Shape{5, 20, 9}, {9, 12}, {5, 20, 12}},
      {Shape{20, 9}, {5, 9, 12}, {5, 20, 12}},
      {Shape{2, 1, 33, 600}, {3, 600, 10}, {2, 3, 33, 10}},
      {Shape{700, 3, 3}, {700, 3, 3}, {700, 3, 3}},
      {Shape{2, 1, 2, 1, 2, 1, 9, 3}, {2, 1, 2, 1, 2, 3, 9}, {2, 2, 2, 2, 2, 2, 9, 9}}};
  for (const auto& [left, right, shape] : cases) {
    const Array a = Array::random(left, float32, random);
    const Array b = Array::random(right, float32, random);
    EXPECT_TRUE(matches(matmul(a.tensor(), b.tensor()), product(a, b, shape)));
    EXPECT_TRUE(matches(matmul(a.scrambled(random), b.tensor()), product(a, b, shape)));
  }
}

TEST(Matmul, VectorsEmptiesAndMistakes) {
  const Tensor m = reshape(arange(6), {2, 3});
  EXPECT_TRUE(matches(matmul(m, arange(3)), {2, int32, {5, 14}}));
  EXPECT_TRUE(matches(matmul(arange(2), m), {3, int32, {3, 4, 5}}));
  EXPECT_TRUE(matches(matmul(arange(3), arange(3)), {{}, int32, {5}}));
  EXPECT_TRUE(matches(matmul(arange(2), stack({m, m})), {{2, 3}, int32, {3, 4, 5, 3, 4, 5}}));
  EXPECT_TRUE(matches(matmul(ones({2, 0}), ones({0, 1})), {{2, 1}, float32, {0, 0}}));
  EXPECT_TRUE(matches(matmul(ones({0, 2}), ones({2, 3})), {{0, 3}, float32, {}}));
  EXPECT_RAISES(ShapeError, "[matmul] cannot multiply shapes (3, 4) and (5, 6): inner sizes 4 and 5 differ",
                matmul(ones({3, 4}), ones({5, 6})));
  EXPECT_RAISES(ShapeError, "batch", matmul(ones({2, 1, 1}), ones({3, 1, 1})));
  EXPECT_RAISES(ShapeError, "0-d", matmul(ones({}), ones(1)));
  EXPECT_TRUE(matches(matmul(eye(2) > 0, eye(2) < 1), {{2, 2}, bool_, {0, 1, 1, 0}}));
}

TEST(Matmul, NaNReachesJustItsRow) {
  const Tensor a = slice_update(ones({20, 21}), {3, 20}, nan);
  EXPECT_TRUE(matches(matmul(a, zeros({21, 18})),
                      Array::generate({20, 18}, float32, [](const Shape& i) { return i[0] == 3 ? nan : 0; })));
}

TEST(Matmul, TailsOfEveryKind) {
  Random random(16);
  for (const Shape& mkn :
       {Shape{40, 24, 36}, {37, 10, 35}, {12, 2000, 9}, {30, 50, 1}, {1, 9, 36}, {1, 3000, 35}, {2, 20000, 3}}) {
    const Array a = Array::random({mkn[0], mkn[1]}, float32, random);
    const Array b = Array::random({mkn[1], mkn[2]}, float32, random);
    const Array bias = Array::random(mkn[2], float32, random);
    const Array c = product(a, b, {mkn[0], mkn[2]});
    const auto ab = [&] { return matmul(a.tensor(), b.tensor()); };
    const auto expect = [&](DType dtype, const std::function<double(const Shape&)>& value) {
      return Array::generate(c.shape, dtype, value);
    };
    EXPECT_TRUE(matches(relu(ab() + bias.tensor()),
                        expect(float32, [&](const Shape& i) { return std::max(0.0, c.at(i) + bias.at(i)); })));
    EXPECT_TRUE(matches(ab() > 0, expect(bool_, [&](const Shape& i) { return c.at(i) > 0; })));
    EXPECT_TRUE(matches(atan(ab()), expect(float32, [&](const Shape& i) { return std::atan(c.at(i)); }), 6));
    EXPECT_TRUE(matches(ab() + ab(), expect(float32, [&](const Shape& i) { return 2 * c.at(i); })));
    EXPECT_TRUE(matches((ab().T() * 2).T(), expect(float32, [&](const Shape& i) { return 2 * c.at(i); })));
    EXPECT_TRUE(matches(reshape(ab(), -1) + arange(mkn[0] * mkn[2]),
                        Array::generate(c.values.size(), float32,
                                        [&](const Shape& i) { return c.values[i[0]] + static_cast<double>(i[0]); })));
  }
}

using MatmulCost = OnRoomyDevice;

TEST_F(MatmulCost, ATailAddsNoPass) {
  for (const Shape& mkn : {Shape{200, 64, 300}, {24, 9000, 20}, {1, 50, 300}, {1, 9000, 300}, {300, 64, 1}}) {
    const Tensor a = contiguous(uniform({mkn[0], mkn[1]}));
    const Tensor b = contiguous(uniform({mkn[1], mkn[2]}));
    const Tensor bias = contiguous(uniform(mkn[2]));
    EXPECT_EQ(counted([&] { compute(gelu(matmul(a, b) + bias)); }).dispatches,
              counted([&] { compute(matmul(a, b)); }).dispatches);
  }
}

}  // namespace
}  // namespace test
