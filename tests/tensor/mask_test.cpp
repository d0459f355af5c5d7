#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

Array random_mask(const Shape& shape, int percent, Random& random) {
  return Array::generate(shape, bool_, [&](const Shape&) { return pick(random, 0, 99) < percent ? 1.0 : 0.0; });
}

Array selected(const Array& x, const Array& mask, const Shape& shape) {
  Array result{{}, x.dtype};
  Array::generate(shape, x.dtype, [&](const Shape& at) {
    if (mask.at(at) != 0) result.values.push_back(x.at(at));
    return 0.0;
  });
  return result.flat();
}

TEST(Mask, SelectsAnyShareOfAnyLength) {
  Random random(1);
  for (const int n : {1, 3, 4, 2047, 2048, 2049, 4097, 8193, 150001}) {
    const Array x = Array::generate(n, int32, [](const Shape& at) { return static_cast<double>(16777217 + at[0]); });
    for (const int percent : {0, 1, 50, 100}) {
      const Array mask = random_mask(n, percent, random);
      EXPECT_TRUE(matches(masked_select(x.tensor(), mask.tensor()), selected(x, mask, n))) << percent;
    }
  }
}

class EachDtypeMasked : public testing::TestWithParam<DType> {};
INSTANTIATE_TEST_SUITE_P(Mask, EachDtypeMasked, testing::ValuesIn(all_dtypes));

TEST_P(EachDtypeMasked, SelectsAndFills) {
  Random random(2);
  const Shape shape{7, 41, 75};
  const Array x = Array::random(shape, GetParam(), random);
  const Array mask = Array::random({41, 1}, GetParam(), random);
  const Array dense = random_mask(shape, 37, random);
  EXPECT_TRUE(matches(masked_select(x.tensor(), dense.tensor()), selected(x, dense, shape)));
  EXPECT_TRUE(matches(masked_select(x.scrambled(random), mask.tensor()), selected(x, mask, shape)));
  EXPECT_TRUE(matches(masked_fill(x.tensor(), mask.tensor(), 1), Array::generate(shape, x.dtype, [&](const Shape& at) {
                        return mask.at(at) != 0 ? 1 : x.at(at);
                      })));
}

TEST(Mask, PendingInputs) {
  const Tensor x = asarray({1.0, -2.0, nan, 4.0, -0.0, 6.0}, {2, 3});
  EXPECT_TRUE(holds(masked_select(x * 2, x > 0), {2, 8, 12}));
  EXPECT_TRUE(holds(masked_select(x.T(), x.T()), {1, 4, -2, nan, 6}));
  EXPECT_TRUE(holds(masked_select(x > 0, x > 0), {1, 1, 1}));
  const Tensor product = matmul(reshape(arange(4.0), {2, 2}), ones({2, 2})) - 2;
  EXPECT_TRUE(holds(masked_select(product, product > 0), {3, 3}));
  EXPECT_TRUE(holds(masked_select(arange(2), matmul(eye(2), asarray({0.0, 1.0})) > 0), {1}));
  Tensor many = zeros(3);
  for (int i = 0; i < 20; ++i) many = many + contiguous(arange(3.0));
  EXPECT_TRUE(holds(masked_select(many, many > 0), {20, 40}));
}

TEST(Mask, FillIsExact) {
  const Tensor mask = asarray({0, 7});
  EXPECT_TRUE(matches(masked_fill(asarray({16777217, 0}), mask, 16777219), {2, int32, {16777217, 16777219}}));
  EXPECT_TRUE(matches(masked_fill(zeros(2, {uint32}), mask, 4294967295U), {2, uint32, {0, 4294967295}}));
  EXPECT_TRUE(matches(masked_fill(zeros(2, {int32}), mask, 3.0), {2, int32, {0, 3}}));
  EXPECT_TRUE(matches(masked_fill(zeros(2, {float16}), mask, -inf), {2, float16, {0, -inf}}));
  EXPECT_TRUE(matches(masked_fill(zeros(2, {uint8}), mask, asarray(9.0)), {2, uint8, {0, 9}}));
  EXPECT_TRUE(holds(masked_fill(asarray({-0.0, inf}), mask, nan), {-0.0, nan}));
  EXPECT_RAISES(DTypeError, "-inf does not fit in int32", masked_fill(zeros(2, {int32}), mask, -inf));
  EXPECT_RAISES(DTypeError, "nan does not fit in uint8", masked_fill(zeros(2, {uint8}), mask, nan));
  EXPECT_RAISES(ShapeError, "mask of shape (2, 2) does not broadcast to shape (2,)",
                masked_fill(zeros(2), ones({2, 2}), 0));
}

TEST(Mask, Nonzero) {
  Random random(3);
  const Shape shape{5, 33, 61};
  const Array mask = random_mask(shape, 30, random);
  const std::vector<Tensor> indices = nonzero(mask.scrambled(random));
  ASSERT_EQ(indices.size(), 3);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Array own = Array::generate(shape, int32, [&](const Shape& at) { return static_cast<double>(at[axis]); });
    EXPECT_TRUE(matches(indices[axis], selected(own, mask, shape)));
  }
  EXPECT_TRUE(holds(nonzero(asarray({0.0, nan, -0.0, -1.0}))[0], {1, 3}));
  EXPECT_TRUE(matches(nonzero(zeros({2, 0}))[1], {0, int32}));
  EXPECT_RAISES(ShapeError, "0-d", nonzero(asarray(1)));
  EXPECT_TRUE(holds(masked_select(asarray(5), asarray(true)), {5}));
  EXPECT_RAISES(ShapeError, "(2,) and (3,)", masked_select(ones(2), ones(3)));
}

using MaskCost = OnRoomyDevice;

TEST_F(MaskCost, NoTemporaryAndOnlyTheSizeIsRead) {
  const Tensor x = contiguous(uniform({512, 512}) - 0.99);
  const Tensor column = contiguous(arange(512) % 100 == 0);
  for (const auto& mask :
       std::vector<std::function<Tensor()>>{[&] { return x > 0; }, [&] { return expand_dims(column, 1); }}) {
    Tensor result;
    const Counters counters = counted([&] { result = masked_select(x * 2, mask()); });
    EXPECT_LT(counters.peak_bytes, 4 * result.size() + 4 * x.size() / 50);
    EXPECT_LE(counters.bytes_downloaded, 16);
    EXPECT_LE(counters.dispatches, 3);
  }
}

}  // namespace
}  // namespace test
