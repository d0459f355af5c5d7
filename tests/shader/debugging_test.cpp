// Bounds errors, assert and print.
#include "support/shaders.hpp"

namespace test {
namespace {

using GpuDebugging = OnWebGpu;

// What kernels print while it lives.
struct Printed {
  Printed() {
    wgx::set_print_callback([this](std::string_view lines) { text += lines; });
  }
  Printed(const Printed&) = delete;
  Printed& operator=(const Printed&) = delete;
  ~Printed() { wgx::set_print_callback({}); }

  std::string text;
};

TEST_F(GpuDebugging, ABadIndexNamesTheArrayTheThreadAndTheLine) {
  const std::string source = shader(in_place, "data[i] = 7;\nif (i == 2) { data[i] = data[i + 1]; }");
  Floats data{1, 2, 3};
  EXPECT_RAISES(IndexError, "kernel:6:30: index 3 is out of range for 'data' of length 3, in thread 2",
                wgx::run_kernel(source, {data}));
  EXPECT_EQ(data, (Floats{1, 2, 3}));
  wgx::run_kernel(source, {data}, {.bounds = "clamp"});
  EXPECT_EQ(data[0], 7);
  EXPECT_RAISES(ArgumentError, "'raise' or 'clamp'", wgx::Kernel(source, {.bounds = "wrap"}));
}

TEST_F(GpuDebugging, EveryWayToIndexIsChecked) {
  const std::string declarations = in_place + R"(
    struct Row { cells: array<vec2f, 2> }
    var<workgroup> rows: array<Row, 3>;
    var<workgroup> counts: array<atomic<u32>, 2>;
    fn at(list: ptr<function, array<f32, 2>>, k: u32) -> f32 { return list[k]; })";
  for (const auto& [body, words] : std::vector<std::pair<std::string, std::string>>{
           {"data[i32(i) - 1] = 1;", "index -1 is out of range for 'data' of length 1"},
           {"var k = 0; while (data[k] != 7) { k++; }", "index 1 is"},
           {"data[4] += 1;", "index 4 is"},
           {"let q = &rows[i + 3]; data[i] = (*q).cells[0].x;", "'rows' of length 3"},
           {"rows[i].cells[i + 2].y = 1; data[i] = 1;", "'rows[i].cells' of length 2"},
           {"data[i] = rows[0].cells[0][i + 2];", "'rows[0].cells[0]' of length 2"},
           {"data[i] = f32(atomicAdd(&counts[i + 2], 1u));", "'counts'"},
           {"while (!atomicCompareExchangeWeak(&counts[i + 2], 0u, 1u).exchanged) {} data[i] = 1;", "'counts'"},
           {"var list = array(1f, 2f); data[i] = at(&list, i + 5);", "index 5 is out of range for 'list'"},
           {"const table = array(1f, 2f); data[i] = table[i + 2];", "'table'"}}) {
    Floats data(1);
    EXPECT_RAISES(IndexError, words, wgx::run_kernel(shader(declarations, body), {data}));
  }
}

TEST_F(GpuDebugging, AFaultIsRaisedByWhatDependsOnItAndNothingElse) {
  const wgx::Kernel kernel(shader(in_place + "@group(0) @binding(1) var<uniform> k: u32;", "data[i + k] += 1;"));
  Tensor good = wgx::zeros(4);
  Tensor bad = wgx::zeros(4);
  kernel({good, 0});
  EXPECT_EQ(counted([&] { kernel({bad, 1}); }).submits, 0);
  for (int i = 0; i < 1100; ++i) {
    kernel({good, 0});
    kernel({bad, 0});
  }
  EXPECT_TRUE(holds(good, {1101, 1101, 1101, 1101}));
  EXPECT_RAISES(IndexError, "in thread 3", wgx::sum(bad * 2).item<float>());
}

TEST_F(GpuDebugging, ALoopThatFollowsABadLinkEnds) {
  const std::string links =
      "@group(0) @binding(0) var<storage> next: array<u32>; fn after(n: u32) -> u32 { return next[n]; }";
  for (const char* loop :
       {"for (var n = 0u; n < 99; n = after(n)) {}", "var n = 0u; for (var k = 0; n < 99; k++) { n = next[n]; }",
        "for (var n = 0u; n < 99; n++) { n = next[n] - 1; }"}) {
    EXPECT_RAISES(IndexError, "index 9", wgx::run_kernel(shader(links, loop), {Words{1, 9}}));
  }
}

TEST_F(GpuDebugging, AnOddCountOfHalvesEndsWhereItDoes) {
  const wgx::Device whole(wgx::DeviceOptions{.device = "gpu", .baseline_limits = false});
  if (std::ranges::count(whole.info().features, "shader-f16") == 0) GTEST_SKIP();
  const auto run = [&](const std::string& value) {
    Floats data(3);
    wgx::run_kernel(shader("enable f16;" + in_place + "@group(0) @binding(1) var<storage> x: array<f16>;",
                           "data[i] = f32(" + value + ");"),
                    {{"data", data}, {"x", {1, 2, 3}}}, {.device = whole});
    return data;
  };
  EXPECT_EQ(run("x[i]"), counting(3, 1));
  EXPECT_RAISES(IndexError, "of length 3", run("x[i + 1]"));
  EXPECT_RAISES(ShapeError, "one too many", run("arrayLength(&x)"));
}

TEST_F(GpuDebugging, AssertsRaiseWithTheirLine) {
  const wgx::Kernel kernel(shader(in_place, "assert(data[i] >= 0, \"no negative mass\");"), {.name = "mass.wgsl"});
  kernel({Floats{1, 2}});
  EXPECT_RAISES(AssertionError, "mass.wgsl:5:1: this assertion failed in thread 1: \"no negative mass\"\n  assert(data",
                kernel({Floats{1, -2}}));
  EXPECT_RAISES(ShaderError, "takes a bool", wgx::Kernel(shader(in_place, "assert(i);")));
  const wgx::Declaration checked{.inputs = {"a"}, .body = "assert(a[i] < 2); result[i] = a[i];", .bounds = "clamp"};
  EXPECT_RAISES(AssertionError, "body:1:1", wgx::run(checked, {{"a", wgx::arange(3)}}).tensors()[0].to_vector<float>());
}

TEST_F(GpuDebugging, PrintsComeOutByThread) {
  Printed printed;
  const std::string declarations = in_place + "struct S { on: bool, m: mat2x2f }";
  wgx::run_kernel(shader(declarations, R"(
    print("t={} v={}", i, data[i]);
    if (i == 1) { print("{{\"a\"}} */ {}", vec2(-1, 2)); print(S(true, mat2x2f(1, 2, 3, 4)), 0.1); })"),
                  {Floats{0.5F, 1e-10F, 3}});
  EXPECT_EQ(printed.text, "t=0 v=0.5\nt=1 v=1e-10\n{\"a\"} */ (-1, 2)\n{on: true, m: [(1, 2), (3, 4)]} 0.1\nt=2 v=3\n");
  EXPECT_RAISES(ShaderError, "has 2 of {}, and 1 value", wgx::Kernel(shader("", "print(\"{} {}\", i);")));
  EXPECT_RAISES(ShaderError, "kernel:4:9", wgx::Kernel(shader("", "print(\"a{:x}\", i);")));
  EXPECT_RAISES(ShaderError, "kernel:4:13", wgx::Kernel(shader("", "print(\"{}\", nope);")));
}

TEST_F(GpuDebugging, PrintsHaveACap) {
  Printed printed;
  wgx::run_kernel(shader("", "print(i);"), {}, {.threads = 10250});
  EXPECT_EQ(std::ranges::count(printed.text, '\n'), 10001);
  EXPECT_CONTAINS(printed.text, "250 more lines were dropped");
}

}  // namespace
}  // namespace test
