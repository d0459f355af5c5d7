#include <algorithm>
#include <numeric>

#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;
using Values = std::vector<double>;

// Sizes, strides and paddings are (height, width).
Array pooled(const Array& x, bool takes_max, const Shape& size, const Shape& stride, const Shape& padding) {
  Shape shape = x.shape;
  for (const int i : {0, 1}) shape[2 + i] = (x.shape[2 + i] + 2 * padding[i] - size[i]) / stride[i] + 1;
  const DType dtype = takes_max || is_floating(x.dtype) ? x.dtype : float32;
  return Array::generate(shape, dtype, [&](const Shape& at) {
    double total = takes_max ? -inf : 0;
    for (std::int64_t i = 0; i < size[0] * size[1]; ++i) {
      const std::int64_t row = at[2] * stride[0] + i / size[1] - padding[0];
      const std::int64_t column = at[3] * stride[1] + i % size[1] - padding[1];
      if (row < 0 || row >= x.shape[2] || column < 0 || column >= x.shape[3]) continue;
      const double value = x.at({at[0], at[1], row, column});
      total = takes_max ? std::max(total, value) : total + value;
    }
    return stored(takes_max ? total : total / static_cast<double>(size[0] * size[1]), dtype);
  });
}

TEST(Pooling, WindowsOfAnySize) {
  Random random(1);
  const std::vector<std::tuple<DType, Shape, Shape, Shape>> cases{
      {float32, {2, 2}, {2, 2}, {0, 0}}, {float32, {3, 3}, {2, 2}, {1, 1}},  {float16, {2, 5}, {3, 1}, {1, 2}},
      {float32, {8, 8}, {5, 7}, {0, 4}}, {float32, {9, 11}, {1, 2}, {4, 0}}, {int32, {3, 2}, {1, 2}, {1, 1}}};
  for (const auto& [dtype, size, stride, padding] : cases) {
    const Array x = Array::random({2, 5, 23, 30}, dtype, random);
    const PoolOptions options{PerAxis(stride[0], stride[1]), {padding[0], padding[1]}};
    EXPECT_TRUE(
        matches(max_pool2d(x.scrambled(random), {size[0], size[1]}, options), pooled(x, true, size, stride, padding)));
    EXPECT_TRUE(
        matches(avg_pool2d(x.tensor(), {size[0], size[1]}, options), pooled(x, false, size, stride, padding), 1));
  }
}

TEST(Pooling, SpecialValuesAndErrors) {
  const Tensor x = asarray({-inf, -inf, 1.0, nan, -3.0, -2.0}, {1, 1, 6});
  EXPECT_TRUE(holds(max_pool2d(x, {1, 2}), {-inf, nan, -2}));
  EXPECT_TRUE(holds(max_pool2d(x, 2, {.padding = 1}), {-inf, 1, nan, -2}));
  EXPECT_TRUE(holds(avg_pool2d(x, {1, 2}), {-inf, nan, -2.5}));
  EXPECT_EQ(max_pool2d(ones({0, 3, 4, 4}), 2).shape(), Shape(0, 3, 2, 2));
  EXPECT_RAISES(ArgumentError, "padding of 2 is over half the kernel's size, 3", max_pool2d(x, 3, {.padding = 2}));
  EXPECT_RAISES(ShapeError, "kernel of height 2", avg_pool2d(x, 2));
}

Array softened(const Array& x, int axis, bool gives_log) {
  return x.along(axis, x.dtype, [&](Values row) {
    const double top = std::ranges::max(row);
    const double total =
        std::accumulate(row.begin(), row.end(), 0.0, [&](double sum, double v) { return sum + std::exp(v - top); });
    for (double& value : row) value = gives_log ? value - top - std::log(total) : std::exp(value - top) / total;
    return row;
  });
}

Array standardized(const Array& x, double eps = 1e-5) {
  return x.along(static_cast<int>(x.shape.size()) - 1, x.dtype, [&](Values row) {
    const auto count = static_cast<double>(row.size());
    const double mean = std::accumulate(row.begin(), row.end(), 0.0) / count;
    const double squares = std::accumulate(row.begin(), row.end(), 0.0,
                                           [&](double sum, double v) { return sum + (v - mean) * (v - mean); });
    for (double& value : row) value = (value - mean) / std::sqrt(squares / count + eps);
    return row;
  });
}

Array shifted(Array x, double scale, double shift) {
  for (double& value : x.values) value = stored(value * scale + shift, x.dtype);
  return x;
}

class RowLength : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Normalize, RowLength, testing::Values(1, 10, 33, 384, 1023, 4100, 70001));

TEST_P(RowLength, Softmax) {
  Random random(2);
  Array x = shifted(Array::random({GetParam() > 1100 ? 2 : 130, GetParam()}, float32, random), 3, 1e4);
  for (std::size_t i = 0; i < x.values.size(); ++i) x.values[i] = i % GetParam() % 7 == 3 ? -inf : x.values[i];
  const Tensor result = softmax(x.tensor());
  EXPECT_TRUE(matches(result, softened(x, 1, false), 32));
  EXPECT_TRUE(all((result == 0) == isinf(x.tensor())).item<bool>());
  EXPECT_TRUE(matches(log_softmax(x.tensor()), softened(x, 1, true), 4, 5e-7));
}

TEST_P(RowLength, LayerNorm) {
  Random random(3);
  const Array x = Array::random({1 + 9000 / GetParam(), GetParam()}, float32, random);
  const Array weight = Array::random(GetParam(), float32, random);
  const Array bias = Array::random(GetParam(), float32, random);
  for (const auto& [scale, shift] : {std::pair(1.0, 0.0), {1.0, 1e6}, {1e-3, 0.0}, {1e38, 0.0}, {0.0, 3e37}}) {
    const Array input = shifted(x, scale, shift);
    const Array plain = standardized(input);
    const Array expected =
        Array::generate(x.shape, float32, [&](const Shape& at) { return plain.at(at) * weight.at(at) + bias.at(at); });
    EXPECT_TRUE(matches(layer_norm(input.tensor(), {weight.tensor(), bias.tensor()}), expected, 4, 3e-6))
        << scale << " " << shift;
  }
}

TEST(Normalize, ViewsAxesAndDtypes) {
  Random random(4);
  const Array x = Array::random({5, 70, 19}, float32, random);
  for (const int axis : {0, 1, 2})
    EXPECT_TRUE(matches(softmax(x.scrambled(random), axis), softened(x, axis, false), 16));
  EXPECT_TRUE(matches(layer_norm(x.scrambled(random), {.eps = 0.5}), standardized(x, 0.5), 4, 1e-6));
  const Array halves = Array::random({33, 50}, float16, random);
  EXPECT_TRUE(matches(softmax(halves.tensor()), softened(halves, 1, false), 0.51));
  EXPECT_TRUE(matches(layer_norm(halves.tensor()), standardized(halves), 0.51, 1e-6));
  EXPECT_TRUE(matches(softmax(asarray({4, 4})), {2, float32, {0.5, 0.5}}));
  EXPECT_TRUE(matches(layer_norm(matmul(eye(2), eye(2)), {.bias = ones(2), .eps = 0}), {{2, 2}, float32, {2, 0, 0, 2}},
                      0, 1e-6));
  EXPECT_TRUE(holds(softmax(asarray(3.0)), {1}));
  EXPECT_TRUE(matches(layer_norm(zeros({2, 0})), {{2, 0}, float32}));
  EXPECT_RAISES(ShapeError, "weight of shape (2,) does not suit the last axis of shape (3,)",
                layer_norm(ones(3), {ones(2)}));
  EXPECT_RAISES(ArgumentError, "eps is -1", layer_norm(ones(3), {.eps = -1}));
}

TEST(Normalize, SpecialValuesStayInTheirRow) {
  const Tensor x = asarray({1.0, nan, inf, 1.0, -inf, -inf, 3e38, -3e38, -inf, 5.0}, {5, 2});
  EXPECT_TRUE(holds(softmax(x), {nan, nan, nan, nan, nan, nan, 1, 0, 0, 1}));
  EXPECT_TRUE(holds(log_softmax(x), {nan, nan, nan, nan, nan, nan, 0, -inf, -inf, 0}));
  EXPECT_TRUE(matches(layer_norm(x), {x.shape(), float32, {nan, nan, nan, nan, nan, nan, 1, -1, nan, nan}}, 4));
}

using NetsCost = OnRoomyDevice;

TEST_F(NetsCost, AFewRowsThatGrowCompileNothing) {
  const auto step = [](std::int64_t length) {
    return softmax(contiguous(ones({4, length}))).index({3, -1}).item<double>();
  };
  step(2);
  for (std::int64_t length = 3; length <= 1024; length += 1 + length / 8)
    EXPECT_EQ(counted([&] { EXPECT_NEAR(step(length) * static_cast<double>(length), 1, 1e-6); }).compiles, 0) << length;
}

TEST_F(NetsCost, OneKernelEach) {
  const Tensor x = contiguous(uniform({4, 50, 768}));
  const Tensor row = contiguous(uniform(768));
  for (const char* formula : {"softmax(masked_fill(x * 2, row > 0.5, -inf))", "log_softmax(x)",
                              "layer_norm(x + row, row, row)", "max_pool2d(x, 1) + 1"}) {
    const Counters counters = counted([&] { compute(eval(formula, {{"x", x}, {"row", row}})); });
    EXPECT_LE(counters.dispatches, std::string_view(formula).starts_with("softmax") ? 2 : 1)
        << formula;  // The mask is small.
    EXPECT_LE(counters.peak_bytes, 4 * x.size() + 768) << formula;
  }
}

}  // namespace
}  // namespace test
