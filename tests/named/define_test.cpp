// Users' own operations, in each form.
#include <thread>

#include "support/shaders.hpp"

namespace test {
namespace {

using GpuDefine = OnWebGpu;

TEST(Define, AddsReplacesListsAndRemoves) {
  const auto form_of = [](const std::string& name) {
    const std::vector<wgx::OperationInfo> all = wgx::operations();
    const auto found = std::ranges::find(all, name, &wgx::OperationInfo::name);
    return found == all.end() ? "" : found->form;
  };
  const wgx::Inputs inputs{{"data", Floats{-3}}};
  wgx::define("mine", "data + 1");
  EXPECT_EQ(form_of("mine"), "formula");
  wgx::define("mine", [](const Tensor& x) { return x * 10; });
  EXPECT_TRUE(holds(wgx::run("mine", inputs), {-30}));
  EXPECT_TRUE(wgx::undefine("mine"));
  EXPECT_FALSE(wgx::undefine("mine"));
  EXPECT_RAISES(ArgumentError, "'mine'", wgx::run("mine", inputs));

  wgx::define("abs", "data * 0");
  EXPECT_TRUE(holds(wgx::run("abs", inputs), {-0.}));
  wgx::undefine("abs");
  EXPECT_TRUE(holds(wgx::run("abs", inputs), {3}));
}

TEST(Define, LambdasAndFormulasSeeTheIndex) {
  const wgx::Operation lambda({"x", "k", "i"}, [](auto x, auto k, auto i) { return x * k + i; },
                              {.defaults = {{"k", 10}}});
  const wgx::Operation formula = wgx::Operation::formula("x * k + i", {.defaults = {{"k", 10}}});
  for (const wgx::Operation& operation : {lambda, formula}) {
    EXPECT_TRUE(
        matches(wgx::run(operation, {{"x", {Floats(4, 1), {2, 2}}}}), {{2, 2}, wgx::float32, {10, 11, 12, 13}}));
    EXPECT_TRUE(matches(wgx::run(operation, {{"x", std::vector{1, 2}}, {"k", 3}}), {2, wgx::int32, {3, 7}}));
  }
  const wgx::Results both =
      wgx::run(wgx::Operation::formula("low = min(x); high = max(x); low, high"), {{"x", {4, 9}}});
  EXPECT_TRUE(holds(both["high"], {9}));
  EXPECT_RAISES(ArgumentError, "^", wgx::define("bad", "x +* 2"));
}

TEST(Define, MapTakesAFormula) {
  EXPECT_TRUE(holds(wgx::map(wgx::asarray(Floats{1, 2}), wgx::asarray(Floats{10}), "a * y + i"), {10, 21}));
}

TEST_F(GpuDefine, MapTakesWgsl) {
  const Tensor x = wgx::asarray(Floats{1, 2});
  EXPECT_TRUE(holds(wgx::map(x, wgx::asarray(std::vector{10}), wgx::Wgsl{"fma(a, f32(b), f32(i)) // why"}), {10, 21}));
  EXPECT_TRUE(matches(wgx::map(x, wgx::Wgsl{"x > 1.5", wgx::bool_}), {2, wgx::bool_, {0, 1}}));
  EXPECT_RAISES(ShaderError, "expression:1:5", wgx::map(x, wgx::Wgsl{"x + nope"}));
  EXPECT_RAISES(ShaderError, "expression:1:2", wgx::map(x, wgx::Wgsl{"x)); } fn other() { ((1"}));
}

TEST_F(GpuDefine, Declarations) {
  const wgx::Operation scale(wgx::Declaration{.inputs = {"a"}, .uniforms = {"k"}, .body = "result[i] = a[i] * k;"});
  EXPECT_TRUE(
      matches(wgx::run(scale, {{"a", {counting(6), {2, 3}}}, {"k", 2}}), {{2, 3}, wgx::float32, {0, 2, 4, 6, 8, 10}}));
  EXPECT_TRUE(
      matches(wgx::run(scale, {{"a", wgx::ones(2)}, {"k", 2.5}}, {.dtype = wgx::int32}), {2, wgx::int32, {2, 2}}));
  EXPECT_EQ(wgx::run(scale, {{"a", Floats()}, {"k", 2}}).tensor().size(), 0);

  const wgx::Operation pairs(wgx::Declaration{.inputs = {"a"},
                                              .outputs = {"sums", "odd: u32"},
                                              .uniforms = {"width: u32"},
                                              .dtype = wgx::int32,
                                              .workgroup_size = 8,
                                              .body = "sums[i] = pair(i * width); if (i % 2 == 1) { odd[i] = 1; }",
                                              .helpers = "fn pair(at: u32) -> i32 { return a[at] + a[at + 1]; }",
                                              .defaults = {{"width", 2}}});
  const wgx::Results results = wgx::run(pairs, {{"a", {1, 2, 3, 4, 5, -6}}}, {.shape = 3});
  EXPECT_TRUE(matches(results["sums"], {3, wgx::int32, {3, 7, -1}}));
  EXPECT_TRUE(matches(results["odd"], {3, wgx::uint32, {0, 1, 0}}));
  EXPECT_RAISES(DTypeError, "astype", wgx::run(pairs, {{"a", Floats(2)}}));
}

TEST_F(GpuDefine, NumbersKeepTheDigitsOfADeclaredFloat64) {
  if (std::ranges::count(wgx::default_device().info().features, "shader-f64") == 0) GTEST_SKIP();
  const wgx::Declaration copy{.inputs = {"a"}, .dtype = wgx::float64, .body = "result[i] = a[i];"};
  EXPECT_EQ(wgx::run(copy, {{"a", {0.1, 0.3}}}).to_vector<double>(), (std::vector{0.1, 0.3}));
}

TEST_F(GpuDefine, MistakesInADeclaration) {
  const auto declared = [](const std::string& body) { return wgx::Declaration{.inputs = {"a", "b"}, .body = body}; };
  const wgx::Inputs inputs{{"a", Floats(3)}, {"b", Floats(2)}};
  EXPECT_RAISES(ShaderError, "body:2:13", wgx::run(declared("let x = a[i];\nresult[i] = y;"), inputs));
  EXPECT_RAISES(ShapeError, "'b' has shape (2,)", wgx::run(declared("result[i] = a[i] + b[i];"), inputs));
  EXPECT_RAISES(ShaderError, "body:1:1", wgx::Operation(declared("} fn other() {")));
  EXPECT_RAISES(ArgumentError, "name", wgx::Operation(wgx::Declaration{.inputs = {"a; fn"}}));
}

TEST_F(GpuDefine, InputsOfADeclarationBroadcastAndMustFit) {
  const auto declared = [](const std::string& body, DType dtype = wgx::float32) {
    return wgx::Declaration{.inputs = {"a", "b"}, .dtype = dtype, .body = body};
  };
  EXPECT_TRUE(holds(wgx::run(declared("let j = i; result[j] = a[j] + b[j];"), {{"a", {1, 2}}, {"b", 10}}), {11, 12}));
  const auto mixed = declared("result[i] = a[i] + b[i] - b[0];");
  EXPECT_EQ(wgx::run(mixed, {{"a", wgx::zeros({2, 2})}, {"b", {1, 5}}}).to_vector<float>(), (Floats{0, 4, 0, 4}));
  EXPECT_RAISES(ShapeError, "(3, 2)", wgx::run(mixed, {{"a", wgx::zeros({2, 3})}, {"b", wgx::zeros({3, 2})}}));
  const auto bytes = declared("result[i] = a[i] + b[i];", wgx::uint8);
  EXPECT_TRUE(holds(wgx::run(bytes, {{"a", {1, 200}}, {"b", 1}}), {2, 201}));
  EXPECT_RAISES(DTypeError, "astype", wgx::run(bytes, {{"a", {1, 300}}, {"b", 1}}));
  EXPECT_RAISES(ShaderError, "body:1:1: 'a' is read-only",
                wgx::run(declared("a[i] *= b[i];"), {{"a", {1, 2}}, {"b", 1}}));
}

TEST(Define, ResultsStandForTheirTensor) {
  const wgx::Results filled = wgx::run(std::string_view("fill"), {{"value", -2}}, {.shape = {2, 3}});
  EXPECT_EQ(wgx::run("reduce_sum", {{"data", filled}}).item<float>(), -12);
  EXPECT_TRUE(holds(wgx::sum(filled + 1), {-6}));
  EXPECT_TRUE(holds(wgx::run_batch("abs", std::vector<Floats>{{-1}, {-2}})[1].results(), {2}));
}

TEST_F(GpuDefine, WholeShaders) {
  const wgx::Kernel kernel(
      shader(in_and_out + "struct P { k: f32 }\n@group(0) @binding(2) var<uniform> p: P;", "b[i] += a[i] * p.k;"));
  wgx::define("axpy", kernel);
  const Floats b{100, 200};
  EXPECT_TRUE(holds(wgx::run("axpy", {{"a", Floats{1, 2}}, {"k", 3}})["b"], {3, 6}));
  EXPECT_TRUE(holds(wgx::run("axpy", {{"a", {1, 2}}, {"b", b}, {"k", 3}}), {103, 206}));
  EXPECT_EQ(b[0], 100);
  wgx::undefine("axpy");
}

TEST_F(GpuDefine, TheCpuFunctionRunsOnTheCpuOnly) {
  const auto fill_with = [](float value) {
    return [value](const wgx::CpuCall& call) { std::ranges::fill(call.output<float>("result"), value); };
  };
  const wgx::Operation operation(wgx::Declaration{.inputs = {"a"}, .body = "result[i] = 1;", .cpu = fill_with(2)});
  const wgx::Inputs inputs{{"a", Floats(1)}};
  EXPECT_TRUE(holds(wgx::run(operation, inputs), {1}));
  EXPECT_TRUE(holds(wgx::run(operation, inputs, {.device = "cpu"}), {2}));
  EXPECT_TRUE(holds(wgx::run(operation, inputs, {.device = "cpu", .cpu = fill_with(3)}), {3}));
}

TEST_F(GpuDefine, EightThreadsGetTheirOwnResults) {
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int t = 0; t < 8; ++t) {
    threads.emplace_back([t] {
      const std::string k = std::to_string(t);
      const std::string name = std::string("own").append(k);
      const std::array<wgx::Operation, 4> forms{
          wgx::Operation({"a"}, [t](const Tensor& a) { return a + t; }), wgx::Operation::formula(k + " + a"),
          wgx::Declaration{.inputs = {"a"}, .body = std::string("result[i] = a[i] + ").append(k).append(";")},
          wgx::Kernel(shader(in_and_out, std::string("b[i] = a[i] + ").append(k).append(";")))};
      for (int round = 0; round < 40; ++round) {
        wgx::define(name, forms.at((t + round) % 4));
        const std::size_t size = 1000 + t * round;
        const Tensor result = wgx::run(name, {{"a", counting(size, static_cast<float>(round))}});
        EXPECT_EQ(result.to_vector<float>(), counting(size, static_cast<float>(round + t)));
        EXPECT_GE(wgx::operations().size(), 70);
        wgx::undefine(name);
      }
    });
  }
}

}  // namespace
}  // namespace test
