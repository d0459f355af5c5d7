// Small inputs that other GPU and array libraries have got wrong.
#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

TEST(KnownFaults, Formulas) {
  const std::vector<std::pair<const char*, std::vector<double>>> cases{
      {"masked_select([4., 5.], [False, False]) + 1", {}},
      {"masked_select([5., 6.], [[True], [True]])", {5, 6, 5, 6}},
      {"argsort([inf, nan, 2, -inf, 1])", {3, 4, 2, 0, 1}},
      {"[prod(arange(100.)), prod(arange(200000.)), cumprod(arange(20000.))[-1]]", {0, 0, 0}},
      {"masked_fill([1., 2.], [False, True], -inf)", {1, -inf}},
      {"[1, 2] * nan", {nan, nan}},
      {"tanh([-90, 90])", {-1, 1}},
      {"gelu([-15, 15], 'tanh')", {-0.0, 15}},
      {"sigmoid([-200, 200])", {0, 1}},
      {"[-3, -3, -3, -3] ** [1, 2, 5, 0.5]", {-3, 9, -243, nan}},
      {"[max([7, nan]), max([nan, 7])]", {nan, nan}},
      {"argmax([2, nan, 9, nan])", {1}},
      {"[argmax([0, 6, 6, 0]), argmax(zeros(70000))]", {1, 0}},
      {"mean(asarray([40000, 40000], float16))", {40000}},
      {"[-8, 8] % [5, -5]", {2, -2}},
      {"conv2d(ones((1, 1, 2, 2)), arange(8).reshape(1, 1, 2, 2, 2)[..., 1])", {16}},
      {"conv2d(arange(50).reshape(1, 2, 5, 5), ones((2, 1, 3, 3)), groups=2, dilation=2)", {108, 333}},
  };
  for (const auto& [formula, expected] : cases) EXPECT_TRUE(holds(eval(formula), expected)) << formula;
}

TEST(KnownFaults, MoreInputsThanBindings) {
  for (const int count : {9, 40}) {
    Tensor from_left = zeros(5);
    Tensor from_right = zeros(5);
    for (int i = 1; i <= count; ++i) {
      from_left = from_left + contiguous(full(5, i));
      from_right = contiguous(full(5, i)) + from_right;
    }
    EXPECT_TRUE(holds(from_left, std::vector(5, count * (count + 1) / 2.0)));
    EXPECT_TRUE(holds(mean(from_right), {count * (count + 1) / 2.0}));
  }
}

TEST(KnownFaults, AnUploadDoesNotOvertakeWorkOnItsRecycledBuffer) {
  const Tensor p = cumsum(asarray({1.0}));
  const Tensor q = cumsum(asarray({2.0}));
  EXPECT_TRUE(holds(p, {1}));
  EXPECT_TRUE(holds(q, {2}));
}

TEST(KnownFaults, AnIndexOutOfRange) {
  EXPECT_RAISES(IndexError, "index 2 is out of range", eval("embedding(ones((2, 1)), [2])").to_vector<float>());
  EXPECT_RAISES(IndexError, "index -1 is out of range", eval("embedding(ones((2, 1)), [-1])").to_vector<float>());
}

using LargeTensors = OnRoomyDevice;

// In bytes, so that it fits one binding and the grid itself has to be folded.
TEST_F(LargeTensors, MoreWorkgroupsThanAnAxisTakes) {
  for (const std::int64_t per_workgroup : {1024, 2048}) {
    const std::int64_t n = 65535 * per_workgroup + 1;
    const Tensor one = contiguous(ones(n, {uint8}));
    const std::vector<std::uint8_t> values =
        (per_workgroup == 1024 ? floor_divide(one + 3, 2) : one + 1).to_vector<std::uint8_t>();
    EXPECT_EQ(std::ranges::count(values, 2), n);
  }
}

TEST_F(LargeTensors, LargerThanABindingOf128MiB) {
  const std::int64_t n = (1 << 25) + 1;
  const Tensor x = contiguous(exp(contiguous(zeros(n))));
  EXPECT_EQ(std::ranges::count(x.to_vector<float>(), 1.0F), n);
  EXPECT_EQ(count_nonzero(x).item<std::int64_t>(), n);
  EXPECT_EQ(argmin(slice_update(x, {-1}, 0)).item<std::int64_t>(), n - 1);
}

}  // namespace
}  // namespace test
