// Every elementwise function against its reference: each dtype on awkward values, and float32 over its whole range.
#include <bit>
#include <numbers>

#include "support/reference.hpp"

namespace test {
namespace {

struct Function {
  std::string name;
  std::string formula;
  std::size_t arity;
};

void PrintTo(const Function& function, std::ostream* out) { *out << function.name; }

// From the library's own list, so that a new op without a reference fails.
std::vector<Function> elementwise_functions() {
  std::vector<Function> list{{"gelu_tanh", "gelu(a, 'tanh')", 1}};
  for (const wgx::FunctionInfo& info : wgx::functions()) {
    if (info.family != "operators" && info.family != "math") continue;
    const std::size_t arity = info.name == "gelu" ? 1 : info.parameters.size();
    list.push_back({info.name, info.name + std::string("(a, b, c").substr(0, 3 * arity - 1) + ")", arity});
  }
  return list;
}

std::vector<double> awkward_values(DType dtype) {
  std::vector<double> values{0,   1,  2,  3,  7,  8,    31,    32,       33,         100,
                             255, -1, -2, -3, -8, -100, 65536, 16777217, 0x1p31 - 1, -0x1p31};
  if (wgx::is_floating(dtype)) {
    values = {0, -0.0, 1,  -1,  2,   -2,   3,      -3,   0.5,   -0.5,  2.5, -1.5, 0.1, -0.3,
              9, -15,  90, -90, 200, 1e-3, -1e-20, 1e10, 65504, -3e38, inf, -inf, nan};
  }
  for (double& value : values) value = stored(value, dtype);
  return values;
}

// How far off a result is, in ULP; infinite for the wrong NaN, infinity or zero.
double error_of(double actual, double exact, DType dtype) {
  const double nearest = stored(exact, dtype);
  if (std::isnan(actual) || std::isnan(nearest)) return std::isnan(actual) && std::isnan(nearest) ? 0 : inf;
  if (exact == 0) return actual == 0 && std::signbit(actual) == std::signbit(exact) ? 0 : inf;
  const bool subnormal = dtype == wgx::float32 && std::abs(exact) < 0x1p-126;
  if (actual == nearest || (subnormal && std::abs(actual) <= 0x1p-126)) return 0;
  if (!wgx::is_floating(dtype)) return inf;
  // Within its tolerance, a result may fall on either side of overflow.
  const double limit = dtype == wgx::float16 ? 0x1p16 : 0x1p128;
  if (std::isinf(exact)) return inf;
  return std::abs(std::clamp(actual, -limit, limit) - exact) / ulp(exact, dtype);
}

class Elementwise : public testing::TestWithParam<Function> {
 protected:
  static void check(DType dtype, const std::array<std::vector<double>, 3>& inputs) {
    const Reference& reference = references().at(GetParam().name);
    const auto run = [&] {
      const auto tensor = [&](std::size_t i) { return wgx::asarray(inputs[i], {.dtype = dtype}); };
      return wgx::eval(GetParam().formula, {{"a", tensor(0)}, {"b", tensor(1)}, {"c", tensor(2)}});
    };
    const std::optional<DType> wanted = reference.result_dtype(dtype);
    if (!wanted) {
      EXPECT_THROW(run(), wgx::DTypeError) << name(dtype);
      return;
    }
    const Tensor result = run();
    ASSERT_EQ(name(result.dtype()), name(*wanted));
    const std::vector<double> values = result.to_vector<double>();
    double worst = 0;
    std::size_t at = 0;
    const auto exact = [&](std::size_t i) { return reference.exact(dtype, inputs[0][i], inputs[1][i], inputs[2][i]); };
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double error = error_of(values[i], exact(i), *wanted);
      if (error > worst) std::tie(worst, at) = std::pair(error, i);
    }
    RecordProperty("ulps", std::to_string(worst));
    EXPECT_LE(worst, *wanted == wgx::float16 ? std::min(reference.ulps, 0.51) : reference.ulps)
        << name(dtype) << std::setprecision(10) << " (" << inputs[0][at] << ", " << inputs[1][at] << ", "
        << inputs[2][at] << ") gave " << values[at] << ", expected " << exact(at);
  }
};

TEST_P(Elementwise, OnAwkwardValuesOfEachDType) {
  for (const DType dtype : all_dtypes) {
    const std::vector<double> values = awkward_values(dtype);
    const std::size_t n = values.size();
    std::array<std::vector<double>, 3> inputs;
    for (std::size_t i = 0; i < n * (GetParam().arity > 1 ? n : 1) * (GetParam().arity > 2 ? n : 1); ++i) {
      inputs[0].push_back(values[i % n]);
      inputs[1].push_back(values[i / n % n]);
      inputs[2].push_back(values[i / n / n]);
    }
    check(dtype, inputs);
  }
}

double any_float(Random& random) {
  const double unit = static_cast<double>(random() >> 11U) * 0x1p-52 - 1;
  switch (pick(random, 0, 6)) {
    case 0: return std::ldexp(std::copysign(1.0, unit) + unit, static_cast<int>(pick(random, -126, 126)));
    case 1: return std::ldexp(unit, static_cast<int>(pick(random, -20, 20)));
    case 2: return 1 + std::ldexp(unit, static_cast<int>(pick(random, -23, 0)));
    case 3: return std::round(std::ldexp(unit, static_cast<int>(pick(random, 2, 18)))) * std::numbers::pi / 2;
    case 4: return unit * 130;
    case 5: return unit * 15;
    default: return unit * 1.5;
  }
}

TEST_P(Elementwise, IsAccurateOverAllOfFloat32) {
  if (!references().at(GetParam().name).result_dtype(wgx::float32)) return check(wgx::float32, {{{1}, {1}, {1}}});
  Random random(1);
  std::array<std::vector<double>, 3> inputs;
  for (int i = 0; i < 200000; ++i) {
    for (std::vector<double>& input : inputs) input.push_back(stored(any_float(random), wgx::float32));
    // lerp is defined by its steps, and one that gives a subnormal may give zero.
    if (GetParam().name == "lerp" && std::abs(inputs[0].back()) < 0x1p-100) inputs[0].back() = 0;
    // The hardest powers are those whose result is just within range.
    const double steepest = 127 / std::log2(std::abs(inputs[0].back()));
    if (GetParam().name == "pow" && i % 2 == 0 && std::isfinite(steepest))
      inputs[1].back() = stored(i % 4 == 0 ? steepest : std::round(-steepest), wgx::float32);
  }
  check(wgx::float32, inputs);
}

INSTANTIATE_TEST_SUITE_P(Math, Elementwise, testing::ValuesIn(elementwise_functions()),
                         [](const auto& info) { return info.param.name; });

TEST(Math, GivesExactResultsWhereTheyExist) {
  const Tensor n = wgx::arange(1.0, 256.0);
  const auto same = [](const Tensor& a, const Tensor& b) { return wgx::all(a == b).item<bool>(); };
  EXPECT_TRUE(same(n * 49 / 49, n));
  EXPECT_TRUE(same(sqrt(n * n), n));
  EXPECT_TRUE(same(cbrt(n * n * n), n));
  EXPECT_TRUE(same(pow(n, 3), n * n * n));
  EXPECT_TRUE(same(hypot(3 * n, 4 * n), 5 * n));
  EXPECT_TRUE(same(log2(exp2(floor(n / 2) - 20)), floor(n / 2) - 20));
  EXPECT_TRUE(holds(log10(wgx::asarray({1.0, 10.0, 1e3, 1e5, 1e9})), {0, 1, 3, 5, 9}));
  EXPECT_TRUE(holds(wgx::eval("[exp(0), cos(0), cosh(0), sigmoid(0), erf(9), log(1), acosh(1), acos(1)]"),
                    {1, 1, 1, 0.5, 1, 0, 0, 0}));
}

TEST(Math, IsNotRearrangedByTheCompiler) {
  const Tensor x = wgx::asarray({inf, nan, -0.0, 1.0});
  EXPECT_TRUE(holds(x - x, {nan, nan, 0, 0}));
  EXPECT_TRUE(holds(x + -x, {nan, nan, 0, 0}));
  EXPECT_TRUE(holds(x * 0, {nan, nan, -0.0, 0}));
  EXPECT_TRUE(holds(x / x, {nan, nan, nan, 1}));
  EXPECT_TRUE(holds(x != x, {0, 1, 0, 0}));
  EXPECT_TRUE(holds(x + 1e8 - 1e8, {inf, nan, 0, 0}));
  EXPECT_TRUE(holds(x * (x > 5), {inf, nan, -0.0, 0}));
  EXPECT_TRUE(holds(x * isfinite(x), {nan, nan, -0.0, 1}));
  const Tensor y = wgx::asarray({1 + 0x1p-12});
  EXPECT_TRUE(holds(y * y - (1 + 0x1p-11), {0}));  // A fused multiply-add would give 2^-24.
}

TEST(Math, CastsBetweenAllDTypes) {
  for (const DType from : all_dtypes) {
    Array input{{}, from, awkward_values(from)};
    for (const double more :
         {255.9, 256.0, 2049.0, 65519.0, 65520.0, 0x1p31, 0x1p32 - 256, 0x1p32, 0x1p-24, 0x1.8p-24, 0x1p-25, 6e-5}) {
      input.values.push_back(stored(wgx::is_floating(from) ? more : std::trunc(more), from));
    }
    for (const DType to : all_dtypes) {
      std::vector<double> expected = input.values;
      for (double& value : expected) value = cast(value, from, to);
      input.shape = expected.size();
      EXPECT_TRUE(holds(astype(input.tensor(), to), expected)) << name(from) << " to " << name(to);
    }
  }
}

TEST(Math, EveryFloat16SurvivesFloat32) {
  std::vector<wgx::Half> halves(0x7c01);
  std::vector<double> expected;
  for (std::size_t i = 0; i < halves.size(); ++i) {
    halves[i].bits = static_cast<std::uint16_t>(i);
    expected.push_back(i == 0x7c00 ? inf : i == 0 ? 0 : expected.back() + ulp(expected.back(), wgx::float16));
  }
  const Tensor wide = contiguous(astype(wgx::asarray(halves), wgx::float32));
  EXPECT_TRUE(holds(wide, expected));
  EXPECT_TRUE(holds(astype(wide, wgx::float16), expected));
}

}  // namespace
}  // namespace test
