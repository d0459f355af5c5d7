#include <set>

#include "support/shaders.hpp"

namespace test {
namespace {

struct Case {
  const char* name;
  std::vector<std::string> parameters;
  std::function<double(double, double, double)> reference;
};

#define ONE(name, value) {name, {"data"}, [](double x, double, double) -> double { return value; }}
#define SAME(name) ONE(#name, std::name(x))
#define TWO(name, value) {name, {"a", "b"}, [](double a, double b, double) -> double { return value; }}
#define THREE(name, first, second, third, value) \
  {name, {first, second, third}, [](double x, double y, double z) -> double { return value; }}

double smooth(double t) { return t * t * (3 - 2 * t); }

std::vector<Case> elementwise_cases() {
  return {TWO("add", a + b),
          TWO("subtract", a - b),
          TWO("multiply", a * b),
          TWO("divide", a / b),
          TWO("power", std::pow(a, b)),
          TWO("max", std::max(a, b)),
          TWO("min", std::min(a, b)),
          TWO("atan2", std::atan2(a, b)),
          TWO("hypot", std::hypot(a, b)),
          TWO("mod", a - b * std::floor(a / b)),
          TWO("equal", a == b),
          TWO("notEqual", a != b),
          TWO("greaterThan", a > b),
          TWO("lessThan", a < b),
          TWO("greaterThanEqual", a >= b),
          TWO("lessThanEqual", a <= b),
          TWO("diff", a - b),
          TWO("sum", a + b),
          TWO("product", a * b),
          TWO("max2", std::max(a, b)),
          TWO("min2", std::min(a, b)),
          TWO("pctChange", (b - a) / std::max(std::abs(a), 1e-10)),
          SAME(sqrt),
          SAME(abs),
          ONE("negate", -x),
          SAME(sin),
          SAME(cos),
          SAME(tan),
          SAME(asin),
          SAME(acos),
          SAME(atan),
          SAME(exp),
          SAME(log),
          ONE("sign", (x > 0) - (x < 0)),
          SAME(floor),
          SAME(ceil),
          ONE("round", std::nearbyint(x)),
          ONE("fract", x - std::floor(x)),
          ONE("reciprocal", 1 / x),
          ONE("square", x * x),
          ONE("copy", x),
          SAME(cbrt),
          SAME(log2),
          SAME(log10),
          SAME(exp2),
          SAME(tanh),
          SAME(sinh),
          SAME(cosh),
          SAME(trunc),
          SAME(expm1),
          SAME(log1p),
          ONE("normalize", x / std::max(std::abs(x), 1e-7)),
          {"fill", {"data", "value"}, [](double, double value, double) { return value; }},
          {"step", {"data", "edge"}, [](double x, double edge, double) { return x >= edge ? 1. : 0.; }},
          THREE("scaleOffset", "data", "scale", "offset", x * y + z),
          THREE("clamp", "data", "minVal", "maxVal", std::min(std::max(x, y), z)),
          THREE("clampRange", "data", "low", "high", std::min(std::max(x, y), z)),
          THREE("smoothstep", "data", "edge0", "edge1", smooth(std::clamp((x - y) / (z - y), 0., 1.))),
          THREE("lerp", "a", "b", "t", x + (y - x) * z),
          THREE("select", "cond", "a", "b", x > 0 ? z : y),
          THREE("ema", "prev", "data", "alpha", z * y + (1 - z) * x)};
}

TEST(BuiltIns, ElementwiseOnesAgreeWithTheReference) {
  const std::array<Floats, 3> columns{Floats{-2.5, -0.75, 0, 0.25, 0.5, 1.5, 3, 7},
                                      Floats{2, -0.75, -1, -0.5, 0.25, 2, -2, 3},
                                      Floats{3, 0.5, 1, 0.75, 2, 4, 0.125, 5}};
  for (const auto& [name, parameters, reference] : elementwise_cases()) {
    for (const bool last_is_number : {false, true}) {
      if (last_is_number && parameters.size() == 1) continue;
      std::array<Floats, 3> values = columns;
      wgx::Inputs inputs;
      if (last_is_number) {
        values[parameters.size() - 1] = Floats(8, 1.5);
        inputs.emplace(parameters.back(), 1.5);
      }
      for (std::size_t i = 0; i < parameters.size(); ++i) inputs.emplace(parameters[i], values[i]);
      Array expected{8, wgx::float32, {}};
      for (std::size_t i = 0; i < 8; ++i)
        expected.values.push_back(reference(values[0][i], values[1][i], values[2][i]));
      EXPECT_TRUE(matches(wgx::run(name, inputs)["result"], expected, 16, 1e-7)) << name;
    }
  }
}

TEST(BuiltIns, TheCasesCoverAll69) {
  std::set<std::string> tested{"reduce_sum", "reduce_min", "reduce_max", "argmax",
                               "argmin",     "scan",       "histogram",  "matmul"};
  for (const Case& each : elementwise_cases()) tested.insert(each.name);
  std::set<std::string> listed;
  for (const wgx::OperationInfo& operation : wgx::operations()) {
    if (operation.form == "built-in") listed.insert(operation.name);
  }
  EXPECT_EQ(listed, tested);
  EXPECT_EQ(listed.size(), 69);
}

TEST(BuiltIns, SpecialOnes) {
  const wgx::Inputs data{{"data", Floats{3, -1, 7, 7, -1, 0}}};
  EXPECT_TRUE(holds(wgx::run("reduce_sum", data), {15}));
  EXPECT_TRUE(holds(wgx::run("reduce_min", data), {-1}));
  EXPECT_TRUE(holds(wgx::run("reduce_max", data), {7}));
  EXPECT_TRUE(holds(wgx::run("scan", data), {3, 2, 9, 16, 15, 15}));
  const wgx::Results largest = wgx::run("argmax", data);
  EXPECT_TRUE(holds(largest["value"], {7}));
  EXPECT_TRUE(holds(largest["index"], {2}));
  EXPECT_TRUE(holds(wgx::run("argmin", data)["index"], {1}));
  EXPECT_RAISES(ArgumentError, "value, index", largest.tensor());

  const wgx::Inputs none{{"data", Floats()}};
  EXPECT_TRUE(holds(wgx::run("reduce_sum", none), {0}));
  EXPECT_TRUE(holds(wgx::run("reduce_min", none), {inf}));
  EXPECT_TRUE(holds(wgx::run("reduce_max", none), {-inf}));
}

TEST(BuiltIns, HistogramAndMatmul) {
  const Floats x{0, 1, 1, 2, 4, 4};
  EXPECT_EQ(wgx::run("histogram", {{"data", x}}).tensor().size(), 256);
  EXPECT_TRUE(holds(wgx::run("histogram", {{"data", x}, {"numBins", 2}}), {3, 3}));
  EXPECT_TRUE(holds(wgx::run("histogram", {{"data", x}, {"numBins", 3}, {"min", 1}}), {2, 1, 2}));
  EXPECT_TRUE(holds(wgx::run("histogram", {{"data", x}, {"numBins", 2}, {"min", 0}, {"max", 2}}), {1, 3}));

  const Array product{{2, 2}, wgx::float32, {9, 9, 20, 26}};
  EXPECT_TRUE(matches(wgx::run("matmul", {{"A", x}, {"B", Floats{0, 1, 4, 2, 5, 7}}, {"M", 2}, {"N", 2}, {"K", 3}}),
                      {{2, 2}, wgx::float32, {9, 9, 36, 38}}));
  EXPECT_TRUE(matches(wgx::run("matmul", {{"A", {x, {2, 3}}}, {"B", {Floats{-8, -5, 4, 2, 5, 7}, {3, 2}}}}), product));
  EXPECT_RAISES(ArgumentError, "give M, N and K", wgx::run("matmul", {{"A", x}, {"B", x}}));
}

TEST(BuiltIns, BroadcastAndKeepDtypes) {
  const std::vector<int> whole{16777217, -8};
  EXPECT_TRUE(matches(wgx::run("add", {{"b", {whole, {2, 1}}}, {"a", {0, 2}}}),
                      {{2, 2}, wgx::int32, {16777217, 16777219, -8, -6}}));
  EXPECT_TRUE(matches(wgx::run("lessThan", {{"a", whole}, {"b", 0.5}}), {2, wgx::int32, {0, 1}}));
  EXPECT_TRUE(matches(wgx::run("fill", {{"value", 7}, {"count", 2}}), {2, wgx::float32, {7, 7}}));
  EXPECT_TRUE(matches(wgx::run("abs", {{"data", Floats{-2.5}}}, {.dtype = wgx::uint8}), {1, wgx::uint8, {2}}));
  EXPECT_TRUE(holds(wgx::run("divide", {{"a", 1}, {"b", 0}}), {inf}));
}

TEST(BuiltIns, MistakesAreNamed) {
  EXPECT_RAISES(ArgumentError, "'scaleOffset'", wgx::run("scaleofset", {}));
  EXPECT_RAISES(ArgumentError, "clamp(data, minVal, maxVal) is missing 'maxVal'",
                wgx::run("clamp", {{"data", 1}, {"minVal", 0}}));
  EXPECT_RAISES(ArgumentError, "has no parameter 'dat'", wgx::run("abs", {{"dat", 1}}));
  EXPECT_RAISES(ShapeError, "(3,)", wgx::run("add", {{"a", Floats(2)}, {"b", Floats(3)}}));
}

}  // namespace
}  // namespace test
