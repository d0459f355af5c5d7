// How a call's arguments reach a shader's variables.
#include "support/shaders.hpp"

namespace test {
namespace {

using GpuBinding = OnWebGpu;

TEST_F(GpuBinding, OneCallLeavesResultsInVectorsAndSpans) {
  Floats data{1, 2, 3, 4, 5};
  wgx::run_kernel(doubling, {data});
  EXPECT_EQ(data, (Floats{2, 4, 6, 8, 10}));
  const auto second = counted([&] { wgx::run_kernel(doubling, {std::span(data).subspan(1, 3)}); });
  EXPECT_EQ(data, (Floats{2, 8, 12, 16, 10}));
  EXPECT_EQ(second.compiles, 0);
}

TEST_F(GpuBinding, TakesStructs) {
  struct Particle {
    std::array<float, 3> position;
    std::uint32_t hits;
  };
  struct Step {
    explicit Step(float dt = 0, std::uint32_t add = 0) : dt(dt), add(add) {}
    float dt;
    std::uint32_t add;
  };
  std::vector<Particle> particles{{{1, 2, 3}, 7}, {{4, 5, 6}, 8}};
  const std::string source = shader(R"(
    struct Particle { position: vec3f, hits: u32 }
    struct Step { dt: f32, add: u32 }
    @group(0) @binding(0) var<storage, read_write> all: array<Particle>;
    @group(0) @binding(1) var<uniform> s: Step;)",
                                    "all[i].position *= s.dt; all[i].hits += s.add;");
  wgx::run_kernel(source, {particles, Step{0.5F, 10}});
  EXPECT_EQ(particles[1].position, (std::array{2.F, 2.5F, 3.F}));
  EXPECT_EQ(particles[0].hits, 17);

  std::vector<Step> too_small(4);
  EXPECT_RAISES(ShapeError, "16-byte stride; Particle has position at byte 0, hits at byte 12",
                wgx::run_kernel(source, {too_small, Step()}));
}

TEST_F(GpuBinding, ByNameByOrderAndByNumbers) {
  const wgx::Kernel kernel(shader(R"(
    @group(7) @binding(900) var<storage> a: array<f32>;
    @binding(3) @group(0) var<storage> unused: array<u32>;
    /* @group(0) @binding(0) var<storage> /* nested */ comment: array<u32>; */
    const two = 2;
    @group(two) @binding(two * 2) var<storage, read_write> b: array<f32>;)",
                                  "b[i] += a[i];"));
  const Floats a{1, 2};
  const Words unused{0};
  Floats b{0, 10};
  kernel({{"b", b}, {"a", a}});
  kernel({a, unused, b});
  kernel({{{2, 4}, b}, {{7, 900}, a}, {{0, 3}, unused}});
  EXPECT_EQ(b, (Floats{3, 16}));

  const std::vector<wgx::VariableInfo> variables = kernel.variables();
  ASSERT_EQ(variables.size(), 3);
  EXPECT_FALSE(variables[1].used);
  EXPECT_EQ(std::tie(variables[2].name, variables[2].group, variables[2].binding, variables[2].written),
            std::tuple("b", 2U, 4U, true));
}

TEST_F(GpuBinding, LaysUniformsOutByWgslRules) {
  const std::string source = shader(in_place + R"(
    struct Light { power: f32, color: vec3f }
    alias Matrix = mat3x3<f32>;
    struct Params { n: i32, light: Light, @align(32) far: vec2u, @size(20) wide: f32, m: Matrix, list: array<vec4f, 2>, _pad: f32 }
    @group(0) @binding(1) var<uniform> p: Params;
    @group(0) @binding(2) var<uniform> k: f32;)",
                                    R"(var all = array(f32(p.n), p.light.power, p.light.color.z, f32(p.far.y), p.wide,
                                                       p.m[1][2], p.m[2][0], p.list[1].x, k);
                                       data[i] = all[i];)");
  Floats data(9);
  wgx::run_kernel(source, {{"data", data},
                           {"n", -3},
                           {"power", 2},
                           {"p.light.color", {0.25, 0.5, 0.75}},
                           {"far", {5, 6}},
                           {"wide", 7},
                           {"m", counting(9, 10)},
                           {"list", counting(8, 20)},
                           {"k", 9}});
  EXPECT_EQ(data, (Floats{-3, 2, 0.75, 6, 7, 15, 16, 24, 9}));
  EXPECT_RAISES(ArgumentError, "'p.light' has no value", wgx::run_kernel(source, {{"data", data}, {"n", 1}, {"k", 1}}));
  EXPECT_RAISES(DTypeError, "'p.n' is i32, and cannot hold 0.5", wgx::run_kernel(source, {{"n", 0.5}}));
  EXPECT_RAISES(ShapeError, "takes 3 numbers", wgx::run_kernel(source, {{"color", {1, 2}}}));
}

TEST_F(GpuBinding, QueuedLaunchesKeepTheirOwnUniforms) {
  const wgx::Kernel kernel(shader(in_place + "@group(0) @binding(1) var<uniform> k: f32;", "data[i] += k;"));
  Tensor data = wgx::zeros(3);
  for (int k = 1; k <= 1000; ++k) kernel({data, k});
  EXPECT_TRUE(holds(data, {500500, 500500, 500500}));
}

TEST_F(GpuBinding, ArrayLengthIsTrueAndNewOutputsAreZeros) {
  const wgx::Kernel kernel(shader(in_and_out, "if (i == 1) { b[i] = f32(arrayLength(&a) * 100 + arrayLength(&b)); }"));
  wgx::compute(wgx::arange(5, {wgx::float32}) + 7);  // Leaves a dirty buffer in the pool.
  Tensor b;
  kernel({wgx::ones(5), b});
  EXPECT_TRUE(holds(b, {0, 505, 0, 0, 0}));
  Tensor matrix;
  kernel({wgx::ones({2, 3}), matrix});
  EXPECT_EQ(matrix.shape(), Shape(2, 3));
}

TEST_F(GpuBinding, ReadsBackOnlyWhatTheShaderWrites) {
  Floats a = counting(1000);
  Floats b(10);
  const std::string source = shader(R"(
    @group(0) @binding(0) var<storage, read_write> a: array<f32>;
    @group(0) @binding(1) var<storage, read_write> b: array<f32>;)",
                                    "if (i < 10) { let to = &b[i]; *to = a[i * 100]; }");
  EXPECT_EQ(counted([&] { wgx::run_kernel(source, {a, b}); }).bytes_downloaded, 40);
  EXPECT_EQ(b[9], 900);
}

TEST_F(GpuBinding, TensorsAreCopiedOnlyIfShared) {
  const wgx::Kernel kernel(doubling);
  Tensor x = wgx::asarray(Floats{1, 2});
  const auto alone = counted([&] { kernel({x}); });
  EXPECT_EQ(std::tuple(alone.dispatches, alone.peak_bytes, alone.bytes_downloaded), std::tuple(1U, 0U, 0U));

  const Tensor copy = x;
  const Tensor view = wgx::flip(x);
  const Tensor pending = x + 1;
  kernel({x});
  EXPECT_TRUE(holds(x, {4, 8}));
  EXPECT_TRUE(holds(copy, {2, 4}));
  EXPECT_TRUE(holds(view, {4, 2}));
  EXPECT_TRUE(holds(pending, {3, 5}));
}

TEST_F(GpuBinding, TakesViews) {
  const wgx::Kernel kernel(shader(in_and_out, "b[i] += a[i];"));
  const Tensor all = wgx::asarray(counting(200));
  for (const int first : {1, 64}) {
    Tensor b = all.index({wgx::Slice{0, 6, 2}});
    kernel({all.index({wgx::Slice{first, first + 3}}), b});
    EXPECT_TRUE(holds(b, {first + 0., first + 3., first + 6.}));
  }
  EXPECT_EQ(all.to_vector<float>(), counting(200));
}

TEST_F(GpuBinding, TheSameDataMayBeBoundTwice) {
  const wgx::Kernel reverse(shader(in_and_out, "b[i] = a[arrayLength(&a) - 1 - i];"));
  Floats expected = counting(5000);
  Floats host = expected;
  Tensor x = wgx::asarray(expected);
  std::ranges::reverse(expected);
  reverse({x, x});
  reverse({host, host});
  EXPECT_EQ(x.to_vector<float>(), expected);
  EXPECT_EQ(host, expected);

  const wgx::Kernel halves(shader(in_place + "@group(0) @binding(1) var<storage, read_write> b: array<f32>;",
                                  "if (i == 0) { data[0] = 1; b[1] = 2; }"));
  Tensor y = wgx::zeros(2);
  halves({y, y});
  EXPECT_TRUE(holds(y, {1, 2}));
  EXPECT_RAISES(ArgumentError, "overlap", halves({std::span(host).first(9), std::span(host).subspan(4)}));
}

TEST_F(GpuBinding, MistakesListWhatTheShaderDeclares) {
  const wgx::Kernel kernel(shader(in_and_out, "b[i] = a[i];"));
  Floats x(4);
  const Floats fixed(4);
  Words words(4);
  EXPECT_RAISES(ArgumentError,
                "'a' has no value. The shader declares:\n  @group(0) @binding(0) var<storage, read> a: array<f32>\n"
                "  @group(0) @binding(1) var<storage, read_write> b: array<f32>",
                kernel({{"b", x}}));
  EXPECT_RAISES(ArgumentError, "no variable 'c'", kernel({{"c", x}}));
  EXPECT_RAISES(ArgumentError, "no @group(1) @binding(0)", kernel({{{1, 0}, x}}));
  EXPECT_RAISES(ArgumentError, "more arguments", kernel({x, x, x}));
  EXPECT_RAISES(ArgumentError, "given twice", kernel({x, {"a", x}}));
  EXPECT_RAISES(ArgumentError, "not const", kernel({x, fixed}));
  EXPECT_RAISES(DTypeError, "'b' is array<f32>, and was given uint32", kernel({x, words}));
  std::vector<double> doubles(4);
  EXPECT_RAISES(DTypeError, "float64", kernel({x, doubles}));
  EXPECT_RAISES(ShapeError, "'a' is empty", kernel({Floats(), x}));
}

TEST_F(GpuBinding, RowsOfThreeFloatsNameTheStride) {
  const wgx::Kernel kernel(
      shader("@group(0) @binding(0) var<storage, read_write> v: array<vec3f>;", "v[i].z = f32(i);"));
  for (const int rows : {4, 5}) {
    Tensor packed = wgx::ones({rows, 3});
    EXPECT_RAISES(ShapeError, "16-byte stride", kernel({packed}));
  }
  Tensor padded = kernel.zeros("v", 2);
  kernel({padded});
  EXPECT_TRUE(matches(padded, {{2, 4}, wgx::float32, {0, 0, 0, 0, 0, 0, 1, 0}}));
}

TEST_F(GpuBinding, AtomicsAndStructsThatEndInAnArray) {
  Words bins{0, 0, 0, 0};
  wgx::run_kernel(
      shader(R"(
    struct Bins { total: atomic<u32>, counts: array<atomic<u32>> }
    @group(0) @binding(0) var<storage> x: array<f32>;
    @group(0) @binding(1) var<storage, read_write> bins: Bins;)",
             "atomicAdd(&bins.total, 1u); atomicAdd(&bins.counts[u32(x[i]) % arrayLength(&bins.counts)], 1u);"),
      {counting(100), bins});
  EXPECT_EQ(bins, (Words{100, 34, 33, 33}));
}

TEST_F(GpuBinding, ABadIndexReachesWhatTheKernelWrites) {
  Tensor b;
  wgx::run_kernel(shader(in_and_out, "b[i] = a[i];"), {wgx::take(wgx::ones(3), wgx::asarray(std::vector{0, 5})), b});
  EXPECT_RAISES(IndexError, "5", b.to_vector<float>());
}

}  // namespace
}  // namespace test
