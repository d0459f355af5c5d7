// Promotion, broadcasting, sizes, and changing a tensor.
#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

TEST(Promotion, OfTwoTensors) {
  constexpr std::array<std::string_view, 6> table{"?BiIef", "BBiIef", "iiilff", "IIlIff", "eeffef", "ffffff"};
  for (std::size_t i = 0; i < 6; ++i) {
    for (std::size_t j = 0; j < 6; ++j) {
      const DType expected = table[i][j] == 'l' ? int64 : all_dtypes[table[0].find(table[i][j])];
      EXPECT_EQ((ones(2, {all_dtypes[i]}) * ones(2, {all_dtypes[j]})).dtype(), expected) << i << " " << j;
    }
  }
}

TEST(Promotion, OfPlainNumbers) {
  const Tensor bytes = asarray({200, 100}, {.dtype = uint8});
  EXPECT_TRUE(matches(bytes + 100, {2, uint8, {44, 200}}));
  EXPECT_TRUE(matches(bytes * 0.5, {2, float32, {100, 50}}));
  EXPECT_TRUE(matches(bytes / 400, {2, float32, {0.5, 0.25}}));
  EXPECT_TRUE(matches((bytes > 150) + 1, {2, int32, {2, 1}}));
  EXPECT_TRUE(matches(ones(1, {float16}) + 1e-4, {1, float16, {1}}));
  EXPECT_TRUE(matches(where(bytes > 150, 1.5, 0), {2, float32, {1.5, 0}}));
  EXPECT_TRUE(matches(zeros(1, {uint32}) + 4294967295U, {1, uint32, {4294967295}}));
  EXPECT_RAISES(DTypeError, "[add] the integer 256 does not fit in uint8", bytes + 256);
  EXPECT_RAISES(DTypeError, "-1 does not fit", bytes * -1);
  EXPECT_RAISES(ArgumentError, "negative powers", pow(arange(3), -1));
}

TEST(Promotion, FusingChangesNoDType) {
  const Tensor bytes = asarray({200}, {.dtype = uint8});
  EXPECT_TRUE(holds(floor_divide(bytes + bytes, 2), {72}));
  const Tensor half = asarray({2048}, {.dtype = float16});
  EXPECT_TRUE(holds(half + 1 - half, {0}));
  EXPECT_TRUE(holds(half * half / half, {inf}));
  EXPECT_TRUE(holds(astype((bytes > 0) + (bytes > 0), int32), {1}));
}

TEST(Sizes, StraddleEveryVectorWorkgroupAndWindow) {
  Random random(2);
  for (const DType dtype : {uint8, int32, float16, float32}) {
    for (const std::int64_t edge : {1, 4, 16, 1024, 2048, 4096, 16384, 65536}) {
      for (std::int64_t n = edge - 1; n <= edge + 1; ++n) {
        const Array x = Array::random(n + 1, dtype, random);
        const Tensor t = x.tensor();
        EXPECT_TRUE(matches(
            t.index({Slice{0, n}}) + t.index({Slice{1}}),
            Array::generate(n, dtype, [&](const Shape& i) { return stored(x.at(i) + x.at(i[0] + 1), dtype); })));
      }
    }
  }
}

TEST(Sizes, TransposesStraddleEveryTile) {
  Random random(3);
  for (const Shape& shape :
       {Shape{1, 15, 17}, {2, 16, 16}, {1, 31, 33}, {3, 64, 64}, {1, 65, 127}, {2, 130, 63}, {1, 260, 257}}) {
    for (const DType dtype : {uint8, float32}) {
      const Array x = Array::random(shape, dtype, random);
      const Array y = Array::random({shape[2], shape[1]}, int32, random);
      const Tensor turned = permute_dims(x.tensor(), {0, 2, 1});
      const auto expected = [&](DType result, double factor) {
        return Array::generate(turned.shape(), result,
                               [&](const Shape& i) { return x.at({i[0], i[2], i[1]}) + factor * y.at(i); });
      };
      EXPECT_TRUE(matches(contiguous(turned), expected(dtype, 0)));
      EXPECT_TRUE(matches(turned + y.tensor(), expected(dtype == uint8 ? int32 : float32, 1)));
    }
  }
}

TEST(Sizes, ManyTransposedOperands) {
  Random random(4);
  Array expected = Array::random({70, 66}, float32, random);
  Tensor total = expected.tensor();
  for (int i = 0; i < 14; ++i) {
    const Array x = Array::random({66, 70}, float32, random);
    total = total + x.tensor().T();
    expected = Array::generate(expected.shape, float32,
                               [&](const Shape& at) { return expected.at(at) + x.at({at[1], at[0]}); });
  }
  EXPECT_TRUE(matches(total / 1, expected));
}

TEST(Broadcasting, FollowsNumPy) {
  Random random(5);
  const std::vector<std::array<Shape, 3>> cases{
      {Shape{}, {5}, {5}},
      {Shape{3, 1}, {4}, {3, 4}},
      {Shape{2, 1, 7}, {3, 1}, {2, 3, 7}},
      {Shape{0, 1}, {3}, {0, 3}},
      {Shape{}, {}, {}},
      {Shape{2, 1, 2, 1, 2, 1, 2, 1}, {3, 1, 3, 1, 3, 1, 3}, {2, 3, 2, 3, 2, 3, 2, 3}}};
  for (const auto& shapes : cases) {
    const Array a = Array::random(shapes[0], float32, random);
    const Array b = Array::random(shapes[1], float32, random);
    EXPECT_TRUE(matches(a.tensor() - b.tensor(),
                        Array::generate(shapes[2], float32, [&](const Shape& i) { return a.at(i) - b.at(i); })));
  }
  EXPECT_RAISES(ShapeError, "[add] cannot broadcast shapes (2, 3) and (2,)", ones({2, 3}) + ones(2));
  EXPECT_RAISES(LimitError, "2147483647", ones({65536, 1}) + ones(65536));
}

TEST(Map, TakesALambdaOverAnyNumberOfTensors) {
  const Tensor x = asarray({1.0, -3.0});
  EXPECT_TRUE(holds(map(x, [](auto v) { return v / (1 + abs(v)); }), {0.5, -0.75}));
  EXPECT_TRUE(holds(map(x, x * 2, arange(2), [](auto a, auto b, auto c) { return where(c, a, b); }), {2, -3}));
  EXPECT_TRUE(matches(map(x, [](auto) { return 7; }), {2, int32, {7, 7}}));
  EXPECT_RAISES(ArgumentError, "use maximum", map(x, [](auto v) { return max(v, 0); }));
  EXPECT_TRUE(holds(max(x), {1}));
  EXPECT_RAISES(ShapeError, "[map]", map(x, [](auto) { return ones(3); }));
}

TEST(Update, ChangesOneTensorAlone) {
  Tensor x = asarray({1, 2, 3});
  const Tensor copy = x;
  const Tensor view = x.index({Slice{1}});
  const Tensor pending = x * 10;
  x += 1;
  x *= x;
  x -= flip(x);
  EXPECT_TRUE(holds(x, {-12, 0, 12}));
  EXPECT_TRUE(holds(copy, {1, 2, 3}));
  EXPECT_TRUE(holds(view, {2, 3}));
  EXPECT_TRUE(holds(pending, {10, 20, 30}));
  EXPECT_RAISES(DTypeError, "float32", x += 0.5);
  EXPECT_RAISES(ShapeError, "(2, 3)", x += ones({2, 3}, {int32}));
  EXPECT_TRUE(holds(x, {-12, 0, 12}));
}

TEST(Update, IsInPlaceWhereNothingIsShared) {
  for (const DType dtype : {uint8, float16, float32}) {
    // A view at an odd offset, whose storage no one else holds.
    Tensor x = contiguous(astype(arange(9001) % 100, dtype)).index({Slice{1}});
    EXPECT_EQ(counted([&] { x += 3; }).peak_bytes, 0);
    EXPECT_EQ(counted([&] { x.assign({0}, 9); }).peak_bytes, 0);
    EXPECT_EQ(counted([&] { x = slice_update(std::move(x), {1}, 9); }).peak_bytes, 0);
    EXPECT_TRUE(
        matches(x, Array::generate(9000, dtype, [](const Shape& i) { return i[0] < 2 ? 9 : (i[0] + 1) % 100 + 3; })));
  }
}

}  // namespace
}  // namespace test
