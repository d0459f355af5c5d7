// These run under guards and with tiny bindings too. tests/python has the comparisons with NumPy.
#include <numbers>

#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

// Of `count` matrices that are far from singular, and need their rows swapped.
Array matrices(std::int64_t count, std::int64_t n, Random& random) {
  return Array::generate({count, n, n}, float32, [&](const Shape& i) {
    return static_cast<double>(pick(random, -2, 2) + ((i[1] + 1) % n == i[2] ? 3 * n : 0));
  });
}

Array product(const Array& a, const Array& b, bool with_transpose) {
  return Array::generate({a.shape[0], a.shape[1], b.shape[with_transpose ? 1 : 2]}, float32, [&](const Shape& i) {
    double total = 0;
    for (std::int64_t k = 0; k < a.shape[2]; ++k)
      total += a.at({i[0], i[1], k}) * b.at(with_transpose ? Shape{i[0], i[2], k} : Shape{i[0], k, i[2]});
    return total;
  });
}

TEST(Fourier, IsTheSumThatDefinesIt) {
  Random random(1);
  const Array x = Array::random({2, 120, 3}, float32, random);
  const auto part = [&](double (*wave)(double)) {
    return Array::generate(x.shape, float32, [&](const Shape& i) {
      double total = 0;
      for (std::int64_t t = 0; t < 120; ++t)
        total += x.at({i[0], t, i[2]}) * wave(-std::numbers::pi * static_cast<double>(t * i[1]) / 60);
      return total;
    });
  };
  const Tensor spectrum = fft::fft(x.tensor(), {.axis = 1});
  EXPECT_TRUE(matches(real(spectrum), part(std::cos), 4, 1e-4));
  EXPECT_TRUE(matches(imag(spectrum), part(std::sin), 4, 1e-4));
}

TEST(LinearAlgebra, SolvesSmallAndHalvedSystems) {
  Random random(2);
  for (const std::int64_t n : {5, 34}) {
    const Array a = matrices(3, n, random);
    const Array x = Array::random({3, n, 2}, float32, random);
    EXPECT_TRUE(matches(linalg::solve(a.tensor(), product(a, x, false).tensor()), x, 4, 1e-4));
  }
  EXPECT_TRUE(raises<LinAlgError>("Singular", [] { linalg::inv(ones({5, 5})); }));
}

TEST(LinearAlgebra, FindsTheTriangleThatMadeAMatrix) {
  Random random(3);
  const Array lower = Array::generate({9, 6, 6}, float32, [&](const Shape& i) {
    return static_cast<double>(i[1] == i[2] ? 8 : i[1] > i[2] ? pick(random, -2, 2) : 0);
  });
  EXPECT_TRUE(matches(linalg::cholesky(product(lower, lower, true).tensor()), lower, 4, 1e-5));
  // Reversing its rows is orthogonal, so R is the triangle again, but for signs.
  const Tensor r = linalg::qr(flip(swapaxes(lower.tensor(), 1, 2), 1), "r").R;
  EXPECT_TRUE(matches(swapaxes(r, 1, 2) * expand_dims(sign(diagonal(r, 0, 1, 2)), 1), lower, 4, 1e-5));
}

// Its input and its result fit, but not the half that is left out.
TEST(Fft, NamesTheLimitOnABufferThatAGpuWouldPass) {
  const wgx::Device small(wgx::DeviceOptions{.device = wgx::default_device().info().id, .max_buffer_bytes = 1 << 20});
  const auto corner = [&] {
    const Tensor sums = wgx::real(wgx::fft::rfft(wgx::ones({128, 1536}, {.device = small}), {.axis = 0}));
    return wgx::round(sums.index({wgx::Slice{0, 2}, -1})).to_vector<float>();
  };
  if (small.info().backend == "cpu") {
    EXPECT_EQ(corner(), std::vector({128.0F, 0.0F}));
  } else {
    EXPECT_RAISES(LimitError, "limit on one buffer", corner());
  }
}

}  // namespace
}  // namespace test
