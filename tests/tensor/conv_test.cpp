#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

struct Axis {
  std::int64_t size, taps, stride = 1, before = 0, after = 0, dilation = 1;

  [[nodiscard]] std::int64_t outputs() const {
    return (size + before + after - (taps - 1) * dilation - 1) / stride + 1;
  }
  [[nodiscard]] std::int64_t position(std::int64_t output, std::int64_t tap) const {
    return output * stride + tap * dilation - before;
  }
};

// Channels and filters are for each group.
struct Case {
  std::int64_t images, groups, channels, filters;
  Axis down, across;
  DType dtype = float32;

  [[nodiscard]] Shape input() const { return {images, groups * channels, down.size, across.size}; }
  [[nodiscard]] Shape weight() const { return {groups * filters, channels, down.taps, across.taps}; }
  [[nodiscard]] ConvOptions options() const {
    return {{},
            {down.stride, across.stride},
            {{down.before, down.after}, {across.before, across.after}},
            {down.dilation, across.dilation},
            groups};
  }
};

// In doubles, and not rounded.
Array convolved(const Case& c, const Array& x, const Array& w) {
  return Array::generate(
      {c.images, c.groups * c.filters, c.down.outputs(), c.across.outputs()}, c.dtype, [&](const Shape& at) {
        const std::int64_t filter = at[1];
        const double* weight = &w.values[filter * c.channels * c.down.taps * c.across.taps];
        double total = 0;
        for (std::int64_t channel = 0; channel < c.channels; ++channel) {
          const std::int64_t plane = (at[0] * c.groups + filter / c.filters) * c.channels + channel;
          for (std::int64_t r = 0; r < c.down.taps; ++r) {
            const std::int64_t y = c.down.position(at[2], r);
            for (std::int64_t s = 0, first = c.across.position(at[3], 0); s < c.across.taps; ++s, ++weight) {
              const std::int64_t column = first + s * c.across.dilation;
              if (y >= 0 && y < c.down.size && column >= 0 && column < c.across.size)
                total += *weight * x.values[(plane * c.down.size + y) * c.across.size + column];
            }
          }
        }
        return total;
      });
}

// The values are multiples of 1/8, so the sums are exact.
void check(const Case& c, Random& random, bool as_views = false) {
  const Array x = Array::random(c.input(), c.dtype, random);
  const Array w = Array::random(c.weight(), c.dtype, random);
  const Array bias = Array::random({c.groups * c.filters, 1, 1}, c.dtype, random);
  const Array plain = convolved(c, x, w);
  ConvOptions options = c.options();
  options.bias = reshape(bias.tensor(), -1);
  EXPECT_TRUE(matches(
      as_views ? conv2d(x.scrambled(random), w.scrambled(random), options) : conv2d(x.tensor(), w.tensor(), options),
      Array::generate(plain.shape, c.dtype,
                      [&](const Shape& at) { return stored(plain.at(at) + bias.at(at), c.dtype); })))
      << "input " << x.shape << ", weight " << w.shape;
}

class SeededConv : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Conv, SeededConv, testing::Range(0, 7));

TEST_P(SeededConv, AgreesWithTheReference) {
  Random random(GetParam());
  const auto one_of = [&](std::initializer_list<int> values) {
    return values.begin()[pick(random, 0, std::ssize(values) - 1)];
  };
  const auto axis = [&] {
    Axis a{0,
           one_of({1, 1, 2, 3, 3, 3, 5}),
           one_of({1, 1, 1, 2, 3}),
           pick(random, 0, 3),
           pick(random, 0, 3),
           one_of({1, 1, 1, 2, 3})};
    a.size = std::max<std::int64_t>(1, (a.taps - 1) * a.dilation + 1 - a.before - a.after) + pick(random, 0, 24);
    return a;
  };
  // Nearly each is a new kernel.
  const std::string kind = default_device().info().kind;
  for (int turn = 0; turn < (kind == "cpu" ? 40 : kind == "software" ? 4 : 16); ++turn) {
    check({pick(random, 1, 3), one_of({1, 1, 2, 5}), one_of({1, 1, 3, 8, 21}), one_of({1, 2, 3, 7, 12, 17, 40}), axis(),
           axis(), turn % 4 == 3 ? float16 : float32},
          random, turn % 2 == 1);
  }
}

class ChosenConv : public testing::TestWithParam<Case> {};
INSTANTIATE_TEST_SUITE_P(
    Conv, ChosenConv,
    testing::Values(Case{2, 1, 20, 70, {6, 1}, {10, 1}},                     // 1 by 1, in vectors.
                    Case{2, 1, 9, 33, {12, 3, 1, 1, 1}, {16, 3, 1, 1, 1}},   // 3 by 3, in vectors.
                    Case{1, 1, 150, 40, {7, 3, 1, 1, 1}, {7, 3, 1, 1, 1}},   // A small output.
                    Case{2, 1, 3, 16, {37, 7, 2, 3, 3}, {41, 7, 2, 3, 3}},   // A first layer.
                    Case{3, 19, 1, 1, {14, 3, 1, 1, 1}, {15, 3, 1, 1, 1}},   // Depthwise.
                    Case{1, 3, 1, 1, {70, 5, 1, 2, 2}, {1100, 5, 1, 2, 2}},  // An image filter.
                    Case{1, 1, 1, 1, {40, 19, 1, 9, 9}, {50, 19, 1, 9, 9}},  // A large kernel.
                    Case{2, 1, 2, 3, {1, 1}, {9001, 301, 1, 150, 7}},        // Audio.
                    Case{1, 2, 1, 1, {4, 2, 2, 1, 0}, {800, 17}, float16},   // Long rows of a 2-d kernel.
                    Case{1, 1, 1, 2, {1, 1}, {20300, 20001}},                // More taps than a thread may take.
                    Case{1, 1, 2, 1, {1, 1}, {270, 64}},                     // Taps that fill whole vectors.
                    Case{1, 1, 2, 1, {4, 2}, {900, 79, 1, 5, 3}},            // Rows of taps that do not.
                    Case{1, 1, 1, 1, {1, 1}, {900, 70, 2}},                  // Many taps, with a stride.
                    Case{1, 1, 1, 1, {1, 1}, {900, 70, 1, 0, 0, 2}},         // With a dilation.
                    Case{1, 1, 1, 1, {1, 1}, {900, 70, 3, 0, 0, 3}},         // With both, which cancel.
                    Case{2, 1, 9, 40, {1, 1}, {300, 7, 1, 3, 3}},  // Wide filters whose taps share their loads.
                    Case{1, 2, 30, 16, {9, 2}, {21, 4, 1, 0, 2}},
                    Case{1, 1, 700, 2, {3, 3}, {4, 3}},                           // Few outputs of many products.
                    Case{1, 1, 2, 13, {500, 4, 1, 2, 0}, {1, 1}},                 // One column.
                    Case{1, 1, 1, 1, {2, 2, 1, 3000, 0, 40}, {3, 1, 1, 0, 2}}));  // Mostly padding.

TEST_P(ChosenConv, AgreesWithTheReference) {
  Random random(7);
  check(GetParam(), random);
}

TEST(Conv, TailsOfEveryKind) {
  Random random(8);
  for (const Case& c :
       {Case{5, 1, 4, 14, {9, 3, 1, 1, 1}, {11, 3, 1, 1, 1}}, Case{5, 14, 1, 1, {9, 3, 1, 1, 1}, {11, 3, 1, 1, 1}}}) {
    const Array x = Array::random(c.input(), float32, random);
    const Array w = Array::random(c.weight(), float32, random);
    const Array y = convolved(c, x, w);
    const Array residual = Array::random(y.shape, float32, random);
    const auto conv = [&] { return conv2d(x.tensor(), w.tensor(), c.options()); };
    EXPECT_TRUE(matches(
        relu(conv() + residual.scrambled(random)),
        Array::generate(y.shape, float32, [&](const Shape& at) { return std::max(0.0, y.at(at) + residual.at(at)); })));
    EXPECT_TRUE(matches(conv() > 0, Array::generate(y.shape, bool_, [&](const Shape& at) { return y.at(at) > 0; })));
    // Its rows are not the convolution's.
    EXPECT_TRUE(matches(reshape(conv(), {-1, 7}) + arange(7),
                        Array::generate({y.values.size() / 7, 7}, float32, [&](const Shape& at) {
                          return y.values[at[0] * 7 + at[1]] + static_cast<double>(at[1]);
                        })));
  }
}

TEST(Conv, EachFormOfItsArguments) {
  const std::vector<std::pair<const char*, std::vector<double>>> cases{
      {"conv1d([[1., 2, 3, 4]], [[[1., 10]]])", {21, 32, 43}},
      {"conv1d([[1., 2, 3, 4]], [[[1., 10]]], padding='same')", {21, 32, 43, 4}},
      {"conv1d([[1., 2, 3, 4, 5]], [[[1., 10, 100]]], [.5], 2, 'same')", {210.5, 432.5, 54.5}},
      {"conv1d([[1., 2]], [[[1., 10]]], padding=1)", {10, 21, 2}},
      {"conv1d([[1., 2]], [[[1., 10]]], padding=(1, 0))", {10, 21}},
      {"conv1d([[1., 2]], [[[1., 10]]], padding=((0, 1),))", {21, 2}},
      {"conv2d([[[1., 2]]], [[[[3.]]]], padding=(0, 1))", {0, 3, 6, 0}},
      {"conv2d([[[1., 2]]], [[[[3.]]]], padding=((1, 0), (0, 0)))", {0, 0, 3, 6}},
      {"conv2d(asarray([[[1, 2]]], uint8), [[[[3.]]]], padding='valid')", {3, 6}},
      {"depthwise_conv2d([[[1.]], [[2.]]], arange(4.).reshape(4, 1, 1, 1))", {0, 1, 4, 6}},
      {"conv1d(zeros((0, 2)), zeros((1, 0, 1)), [7.])", {7, 7}},
      {"conv1d([[1., inf, 1, 1, nan]], [[[1., 1]]])", {inf, inf, 2, nan}},
      {"isfinite(conv1d(where(arange(400) == 20, inf, 1)[None], ones((1, 1, 17))))[0, 3:5]", {1, 0}},
      {"conv1d(full((1, 3), 2048, float16), asarray([[[1, 2**-11, 2**-11]]], float16))", {2050}},
  };
  for (const auto& [formula, expected] : cases) EXPECT_TRUE(holds(eval(formula), expected)) << formula;
  EXPECT_EQ(conv2d(ones({0, 2, 5, 5}), ones({3, 2, 2, 2}), {.stride = 2, .padding = "same"}).shape(),
            Shape(0, 3, 3, 3));
  EXPECT_EQ(conv1d(ones({2, 5}), ones({3, 2, 2}), {.padding = {1, 2}}).shape(), Shape(3, 7));
}

TEST(Conv, ErrorsNameTheSizes) {
  const Tensor x = ones({1, 4, 5, 5});
  EXPECT_RAISES(ShapeError, "has 4 channels, but the weight of shape (2, 3, 1, 1) takes 3",
                conv2d(x, ones({2, 3, 1, 1})));
  EXPECT_RAISES(ShapeError, "3 filters of the weight of shape (3, 2, 1, 1) do not divide into 2",
                conv2d(x, ones({3, 2, 1, 1}), {.groups = 2}));
  EXPECT_RAISES(ShapeError, "width 3, which spans 7", conv2d(x, ones({1, 4, 1, 3}), {.dilation = 3}));
  EXPECT_RAISES(ShapeError, "bias of shape (2,) does not suit 1", conv2d(x, ones({1, 4, 1, 1}), {ones(2)}));
  EXPECT_RAISES(ShapeError, "(1, 4, 5, 5), and must be (batch, channels, length)", conv1d(x, ones({1, 4, 1})));
  EXPECT_RAISES(ShapeError, "(4, 3, 3), and must be (filters, 1,", depthwise_conv2d(x, ones({4, 3, 3})));
  EXPECT_RAISES(ArgumentError, "padding has 2 pairs", eval("conv1d([[1.]], [[[1.]]], padding=((1, 1), (2, 2)))"));
  EXPECT_RAISES(ShapeError, "has a length of 0", conv1d(ones({1, 0}), ones({1, 1, 1}), {.padding = 1}));
  EXPECT_RAISES(ArgumentError, "stride is 0", conv2d(x, ones({1, 4, 1, 1}), {.stride = 0}));
  EXPECT_RAISES(ArgumentError, "padding is -1", conv2d(x, ones({1, 4, 1, 1}), {.padding = -1}));
  EXPECT_RAISES(ArgumentError, "'full' is neither", conv2d(x, ones({1, 4, 1, 1}), {.padding = "full"}));
  EXPECT_RAISES(LimitError, "over the limit", conv2d(x, ones({1, 4, 1, 1}), {.padding = 100000}));
  EXPECT_RAISES(DTypeError, "takes floats", conv2d(astype(x, int32), ones({1, 4, 1, 1}, {int32})));
}

using ConvCost = OnRoomyDevice;

TEST_F(ConvCost, OneKernelAndNoScratch) {
  const Tensor x = contiguous(uniform({2, 32, 14, 14}));
  const Tensor bias = contiguous(uniform(32));
  for (const std::int64_t groups : {1, 32}) {
    const Tensor w = contiguous(uniform({32, 32 / groups, 3, 3}));
    const Counters counters =
        counted([&] { compute(gelu(conv2d(x, w, {.bias = bias, .padding = 1, .groups = groups}) + x)); });
    EXPECT_EQ(counters.dispatches, 1);
    EXPECT_EQ(counters.peak_bytes, 4 * x.size());
  }
}

}  // namespace
}  // namespace test
