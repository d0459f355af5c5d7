// The formula language. tests/cli compares it with Python and NumPy.
#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

std::string repeated(std::string_view piece, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += piece;
  return result;
}

TEST(Formula, Syntax) {
  const std::vector<std::pair<const char*, std::vector<double>>> cases{
      {"-2 ** 2 + 2 ** -1", {-3.5}},
      {"2 ** 3 ** 2 - 7 // -2 * 3 % 5", {509}},
      {"1 | 6 ^ 3 & 5 << 1", {5}},
      {"0x10 + 0b11 + 1_000 + .5 + 1e1", {1029.5}},
      {"0 < arange(4) <= 2", {0, 1, 1, 0}},
      {"a = arange(3); b = a * 2\r\n# a comment\n\na + b\n", {0, 3, 6}},
      {"\xef\xbb\xbfsum([[1, 2],\n [3, 4],], axis=-1,)", {3, 7}},
      {"a, b = 1, [2, 3]; a += 1; a * \\\n b", {4, 6}},
      {"x = zeros(4); y = x; x[1::2] = 5; x[0] -= 1; x + y", {-1, 5, 0, 5}},
      {"x = arange(6).reshape(2, 3); x.T[::-1, ..., None][0, :, 0] * x.shape[-1]", {6, 15}},
      {"x = ones((2, 3)); zeros(x.shape + (1,), dtype='uint8').ndim + x.sum(keepdims=True)", {9}},
      {"slice_update(arange(4), slice(1, -1), 9)", {0, 9, 9, 3}},
      {"pad([1, 2], (1, 2), mode=\"edge\")", {1, 1, 2, 2, 2}},
      {"astype([1.9, -1.9], int32) @ [1, 3]", {-2}},
      {"clip([1, 5], max=3)", {1, 3}},
  };
  for (const auto& [formula, expected] : cases) EXPECT_TRUE(holds(eval(formula), expected)) << formula;
}

TEST(Formula, NumbersStayPlain) {
  const Tensor half = ones(1, {float16});
  EXPECT_EQ(eval("x * (1 / 3) * k", {{"x", half}, {"k", 0.5}}).dtype(), float16);
  const std::uint64_t seed = 0xffffffffffffff01;
  EXPECT_TRUE(holds(eval("uniform(4, seed)", {{"seed", seed}}), uniform(4, seed).to_vector<double>()));
  EXPECT_TRUE(holds(eval("copysign(1, -nan)"), {-1}));
}

TEST(Formula, ATupleGivesSeveralResults) {
  const std::vector<Tensor> results = eval_all("min(x), max(x)", {{"x", arange(3)}});
  ASSERT_EQ(results.size(), 2);
  EXPECT_TRUE(holds(results[1], {2}));
  EXPECT_RAISES(ArgumentError, "eval_all", eval("1, 2"));
}

TEST(Formula, FunctionsOfPlainIntegersDoNotWrapAt32Bits) {
  EXPECT_EQ(eval("pow(10, 12) + square(100000)").item<std::int64_t>(), 1'010'000'000'000);
  EXPECT_EQ(eval("pow(2, 8)").dtype(), int32);
}

TEST(Formula, NewTensorsGoWhereItsInputsAre) {
  const Device other(DeviceOptions{.device = "cpu"});
  EXPECT_EQ(eval("x + arange(2) * sqrt(2) + [1, 2]", {{"x", ones(2, {.device = other})}}).device(), other);
}

TEST(Formula, MistakesAreShownInPlace) {
  EXPECT_RAISES(ArgumentError,
                "unknown function 'tnah'; did you mean 'tanh'?\n  at line 2, column 5:\n    1 + tnah(a)\n        ^",
                eval("a = 1\n1 + tnah(a)"));
  EXPECT_RAISES(ShapeError, "(2,) and (3,) together\n  at line 1, column 9:", eval("ones(2) + ones(3)"));
  const std::vector<std::pair<const char*, const char*>> cases{{"", "empty"},
                                                               {"1 +", "expected a value, found the end"},
                                                               {"(1", "expected ',' or ')'"},
                                                               {"1 2", "expected an operator"},
                                                               {"1)", "found ')'"},
                                                               {"'abc", "never closed"},
                                                               {"1.2.3", "not a number"},
                                                               {"2x", "not a number"},
                                                               {"1 \xc3\x97 2", "'\xc3\x97' has no meaning"},
                                                               {"speed = 1; sped", "did you mean 'speed'"},
                                                               {"sum", "is a function"},
                                                               {"sum()", "is missing 'x'"},
                                                               {"sum(1, axes=0)", "did you mean 'axis'"},
                                                               {"sum(1, x=1)", "twice"},
                                                               {"abs(1, 2)", "given 2 arguments"},
                                                               {"sum(x=1, 2)", "keyword"},
                                                               {"zeros(1.5)", "shape must be an integer, not a float"},
                                                               {"x = 1", "must end in an expression"},
                                                               {"1 = 2; 3", "can be assigned to"},
                                                               {"a, b = 1, 2, 3; a", "tuple of 2"},
                                                               {"1 and 2", "use &"},
                                                               {"'a' + 1", "must be a tensor"},
                                                               {"ones(2).t", "attributes"},
                                                               {"ones(2)[]", "expected an index"},
                                                               {"ones(2)[0.5]", "an index must be"},
                                                               {"zeros(1, 'float128')", "float64"},
                                                               {"(1, 2) * 2", "tuple"},
                                                               {"None", "the result must be"}};
  for (const auto& mistake : cases) EXPECT_RAISES(ArgumentError, mistake.second, eval(mistake.first)) << mistake.first;
  EXPECT_RAISES(DTypeError, "cannot replace a tensor of int32", eval("x = arange(3); x[:] += 0.5; x"));
  EXPECT_RAISES(ShapeError, "cannot replace", eval("x = ones(3); x += ones((2, 3)); x"));
  EXPECT_RAISES(ShapeError, "differ", eval("[[1], [2, 3]]"));
  EXPECT_RAISES(DTypeError, "does not fit in int32", eval("asarray([2 ** 31], int32)"));
}

TEST(Formula, Limits) {
  EXPECT_TRUE(holds(eval(repeated("(", max_formula_depth) + "1" + repeated(")", max_formula_depth)), {1}));
  EXPECT_TRUE(holds(eval("1" + repeated("+1", 32000)), {32001}));
  EXPECT_TRUE(holds(eval("ones(1)" + repeated(".T", 30000)), {1}));
  for (const char* opener : {"(", "[", "-", "abs(", "2**", "x["})
    EXPECT_RAISES(LimitError, "deeper than the limit of 100", eval(repeated(opener, 10000) + "1"));
  for (const char* doubling : {"a = a + a;", "a = (a, a);"})
    EXPECT_RAISES(LimitError, "the limit is 65536", eval("a = (1,);" + repeated(doubling, 40) + "1"));
  EXPECT_RAISES(LimitError, "the limit is 65536", eval(repeated(" ", 65536) + "1"));
  EXPECT_RAISES(LimitError, "limit", eval("a = 1" + repeated("; a = (a, a)", 50) + "; a"));
  EXPECT_RAISES(LimitError, "limit", eval("a = 1" + repeated("; a = [a]", 5000) + "; a"));
  EXPECT_RAISES(LimitError, "2**100", eval("9 ** 9 ** 9"));
}

}  // namespace
}  // namespace test
