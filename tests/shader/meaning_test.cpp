// A shader means what the specification says, whatever the compiler and the driver would make of it.
#include <cmath>

#include "support/shaders.hpp"

namespace test {
namespace {

using GpuMeaning = OnWebGpu;
using Ints = std::vector<std::int32_t>;

const std::string ints = "@group(0) @binding(0) var<storage, read_write> data: array<i32>;\n";

Ints after(const std::string& declarations, const std::string& body, Ints data,
           const wgx::LaunchOptions& options = {}) {
  wgx::run_kernel(shader(ints + declarations, body), {data}, options);
  return data;
}

Ints numbered(int count, int times = 1, int plus = 0) {
  Ints values;
  for (int i = 0; i < count; ++i) values.push_back(i * times + plus);
  return values;
}

// With each # replaced by the part's number.
std::string repeated(const std::string& part, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) {
    for (const char c : part) all += c == '#' ? std::to_string(i) : std::string(1, c);
  }
  return all;
}

TEST_F(GpuMeaning, ShortCircuits) {
  Ints x(1000);
  std::fill_n(x.begin(), 10, 1);
  Words n{0};
  wgx::run_kernel(shader(ints + "@group(0) @binding(1) var<storage, read_write> n: atomic<u32>;",
                         "if (data[i] > 0 && atomicAdd(&n, 1u) < 100u) { data[i] = 2; }"),
                  {x, n});
  EXPECT_EQ(n[0], 10);
}

TEST_F(GpuMeaning, VariablesStartAsZeros) {
  EXPECT_EQ(after("", R"(for (var k = 0; k < 3; k++) {
                           var total: i32; var more: array<vec2i, 2>;
                           total += data[k]; more[k % 2].y += total; data[k] = more[0].y + more[1].y;
                         })",
                  {1, 2, 3}, {.threads = 1}),
            (Ints{1, 2, 3}));
  const std::string shared = R"(
    struct Tally { counts: array<array<atomic<i32>, 3>, 70>, last: vec2i }
    var<workgroup> count: atomic<i32>;
    var<workgroup> tally: Tally;)";
  EXPECT_EQ(after(shared, R"(if (i % 64 < 4) { atomicAdd(&count, 1); atomicAdd(&tally.counts[69][2], 10); }
                             workgroupBarrier();
                             data[i] = atomicLoad(&count) + atomicLoad(&tally.counts[69][2]) + tally.last.y;
                             workgroupBarrier();
                             if (i % 64 == 0) { tally.last.y = 1000; })",
                  Ints(6400)),
            Ints(6400, 44));
}

TEST_F(GpuMeaning, SpareThreadsChangeNothing) {
  Words bins(2);
  wgx::run_kernel(R"(
    @group(0) @binding(0) var<storage> x: array<u32>;
    @group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
    @compute @workgroup_size(8, 8)
    fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32) {
      atomicAdd(&bins[x[group.x * 64 + local]], 1u);
    })",
                  {Words(100, 1), bins});
  EXPECT_EQ(bins, (Words{0, 100}));
  Ints d(6);
  wgx::run_kernel(ints +
                      "@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {"
                      "data[id.y * 3 + id.x] += 1; }",
                  {d}, {.threads = {3, 2}});
  EXPECT_EQ(d, Ints(6, 1));
  for (const char* bounds : {"raise", "clamp"}) {
    EXPECT_EQ(after("var<workgroup> tile: array<i32, 64>;",
                    "tile[i % 64] = i32(i); workgroupBarrier(); data[i] = tile[i % 64];", Ints(70), {.bounds = bounds}),
              numbered(70));
  }
}

TEST_F(GpuMeaning, StructsAreLaidOutByTheSpecification) {
  const std::string structs = in_place + R"(
    struct In { @align(16) x: f32 }
    struct P { a: f32, b: In, c: f32, @size(20) d: f32, m: mat2x2f, e: array<In, 2> }
    @group(0) @binding(1) )";
  for (const char* variable : {"var<uniform> p: P;", "var<storage> p: P;"}) {
    Floats data(10);
    wgx::run_kernel(shader(structs + variable,
                           "data[i] = array(p.a, p.b.x, p.c, p.d, p.m[0].x, p.m[0].y, p.m[1].x, p.m[1].y, p.e[0].x, "
                           "p.e[1].x)[i];"),
                    {data, {"p", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}}});
    EXPECT_EQ(data, counting(10, 1));
  }
}

TEST_F(GpuMeaning, ASpareThreadCannotLoopForEverOnItsZero) {
  const std::string step = "fn next(n: i32) -> i32 { return select(3 * n + 1, n / 2, n % 2 == 0); }";
  const std::string collatz =
      "var n = data[i]; var steps = 0; while (n != 1) { n = next(n); steps++; } workgroupBarrier(); data[i] = steps;";
  EXPECT_EQ(after(step, collatz, Ints(64, 27)), Ints(64, 111));
  EXPECT_RAISES(IndexError, "index 63 is out of range", after(step, collatz, Ints(63, 27)));
  const std::string meet = step + "fn meet(v: i32) -> i32 { workgroupBarrier(); return v; }";
  for (const char* body :
       {"var n = data[i]; while (n != 1) { n = next(n); } data[i] = meet(n);",
        "for (var n = data[i]; n < 99; n *= 2) { data[i] = n; } workgroupBarrier();",
        "var n = data[i]; while (n != 1) { switch (n) { default: { n = next(n); break; } } } workgroupBarrier();",
        "var n = 1; if (n > 0) { workgroupBarrier(); } n = data[i]; while (n != 1) { n = next(n); }",
        "var n = meet(data[i]); loop { if (n == 1) { return; } n = next(n); }"})
    EXPECT_RAISES(IndexError, "index 63 is out of range", after(meet, body, Ints(63, 27)));
}

TEST_F(GpuMeaning, ASpareThreadGetsNothingFromBeyondATable) {
  const std::string tables = R"(
    const K = array(1, 2, 3); var<private> own = array(10, 20, 30); var<workgroup> total: atomic<i32>;
    fn sum(v: i32) -> i32 { atomicAdd(&total, v); workgroupBarrier(); return atomicLoad(&total); })";
  EXPECT_EQ(after(tables, "own[i] += 100; data[i] = sum(K[i] + own[i]);", Ints(3)), Ints(3, 366));
  EXPECT_RAISES(IndexError, "'local'", after(tables, "var local = K; data[i] = sum(local[i]);", Ints(3)));
}

TEST_F(GpuMeaning, FunctionsTakePointersToSharedMemoryOnDawn) {
  const std::string functions = R"(
    var<workgroup> tile: array<i32, 3>; var<workgroup> counts: array<atomic<i32>, 3>;
    fn put(to: ptr<workgroup, i32>, v: i32) { *to = v; }
    fn put_in(all: ptr<workgroup, array<i32, 3>>, k: u32, v: ptr<function, i32>) { put(&all[k], *v); }
    fn count(one: ptr<workgroup, atomic<i32>>) { atomicAdd(one, 1); }
    fn add(to: ptr<storage, i32, read_write>, v: i32) { *to += v; })";
  const std::string body = R"(
    var v = array(0, i32(i) + 1); put_in(&tile, i, &v[1]); count(&counts[i]); workgroupBarrier();
    add(&data[i], tile[2 - i] + 10 * atomicLoad(&counts[1]));)";
  if (wgx::default_device().info().runtime == "wgpu") {
    EXPECT_RAISES(ShaderError, "pointer", after(functions, body, Ints(3)));
    return;
  }
  EXPECT_EQ(after(functions, body, Ints(3, 100)), (Ints{113, 112, 111}));
  EXPECT_RAISES(IndexError, "index 3", after(functions, "add(&data[i + 1], 1);", Ints(3)));
}

TEST_F(GpuMeaning, AnAttributeAllowsSubgroupOperationsInBranches) {
  if (std::ranges::count(wgx::default_device().info().features, "subgroups") == 0) GTEST_SKIP();
  Ints data(64);
  wgx::run_kernel(shader("enable subgroups;" + ints,
                         "@diagnostic(off, subgroup_uniformity) if (i < 64) { data[i] = subgroupMax(7); }"),
                  {data});
  EXPECT_EQ(data, Ints(64, 7));
  if (wgx::default_device().info().runtime != "dawn") return;
  EXPECT_RAISES(ShaderError, "subgroup",
                wgx::run_kernel(shader("enable subgroups;" + ints,
                                       "let subgroup_uniformity = 7; if (i < 9) { data[i] = subgroupMax(7); }"),
                                {data}));
}

// Dawn refuses each of these if a thread can leave the first loop alone.
TEST_F(GpuMeaning, LoopsMayDecideWhetherABarrierIsReached) {
  const std::string functions = R"(
    fn above(k: u32) -> u32 { var m = 1u; while (m < k) { m *= 2; } return m; }
    fn found(k: u32) -> u32 { var m = 1u; loop { if (m >= k) { return m; } m *= 2; } }
    fn grow(m: ptr<function, u32>, k: u32) { while (*m < k) { *m *= 2; } }
    fn count(k: u32) -> i32 { var c = 0; for (var s = 0u; s < k; s++) { workgroupBarrier(); c++; } return c; })";
  for (const std::string start :
       {"while (n < k) { n *= 2; }", "n = above(k);", "n = found(k);", "grow(&n, k);",
        "var m = 1u; let q = &m; loop { *q *= 2; if (m > k) { break; } } if (m == 8) { n = 8; }",
        "var m = 1u; while (m < k) { m *= 2; if (m > 99) { return; } } n = 8;",
        "var m = 1u; while (m < k) { m *= 2; } switch (m) { case 8: { n = 8; } default: {} }"}) {
    for (const char* end : {"data[i] = count(n);", "let met = n == 8 && count(8) > 0; data[i] = 8 * i32(met);",
                            "loop { if (n == 0) { break; } workgroupBarrier(); n--; data[i]++; }"})
      EXPECT_EQ(after(functions, "let k = arrayLength(&data); var n = 1u;" + start + end, Ints(5)), Ints(5, 8))
          << start;
  }
}

TEST_F(GpuMeaning, LongLoopsAreRightOrNameTheDriver) {
  const wgx::DeviceInfo info = wgx::default_device().info();
  try {
    EXPECT_EQ(after("", "var n = 0; for (var k = 0; k < data[0]; k++) { n += 1 + (k >> 20); } data[0] = n;", {100000}),
              Ints{100000});
  } catch (const wgx::LimitError& error) {
    EXPECT_EQ(info.kind, "software");
    EXPECT_CONTAINS(error.what(), info.driver);
  }
}

TEST_F(GpuMeaning, LongChainsOfBranches) {
  for (const int count : {100, 1000}) {
    EXPECT_EQ(
        after("", repeated("if (i == #) { data[i] = # * 3 + 1; } else ", count) + "{ data[i] = -1; }", Ints(count)),
        numbered(count, 3, 1));
  }
  EXPECT_EQ(after("",
                  "switch (i) {" + repeated("case #: { data[i] = # * 3; if (i < 200) { break; } data[i] = 0; }", 99) +
                      "default: { data[i] = 297; } } data[i] += 1;",
                  Ints(100)),
            numbered(100, 3, 1));
  EXPECT_EQ(after("fn f(i: u32) -> i32 {" + repeated("if (i == #) { return # * 3 + 1; }", 100) + "return 0; }",
                  "data[i] = f(i);", Ints(100)),
            numbered(100, 3, 1));
  EXPECT_EQ(after("", "data[i] = i32(" + repeated("i != # && ", 100) + "true);", Ints(101))[100], 1);

  const std::string scattered = repeated("data[i] += 1; if (i == #) { return; }", 100);
  if (const wgx::DeviceInfo info = wgx::default_device().info(); info.kind == "software") {
    EXPECT_RAISES(ShaderError, info.driver, after("", scattered, Ints(100)));
  } else {
    EXPECT_EQ(after("", scattered, Ints(100)), numbered(100, 1, 1));
  }
  EXPECT_EQ(after("", repeated("data[i] += 1; if (i == #) { return; }", 62), Ints(62)), numbered(62, 1, 1));
}

TEST_F(GpuMeaning, ConstantExpressions) {
  const std::vector<std::pair<std::string, int>> sizes{
      {"(5u + 3u) & ~3u", 8},
      {"u32(sqrt(49) / 2 * 2)", 7},
      {"7 / 2 * 2", 6},
      {"i32(pow(2.0, 3.0))", 8},
      {"select(2, 5, 1.5 > 1 && !false)", 5},
      {"(0xffffffffu + 4u) << 1", 6},
      {"array(3, 9, 4)[Pair(2, vec2(1, 0)).b.x]", 9},
      {"dot(vec3(1, 2, 3).zyx, vec3i(1))", 6},
      {"u32(determinant(mat2x2(3, 1, 1, 2) * mat2x2f(1, 0, 0, 2)))", 10},
      {"countOneBits(bitcast<u32>(1.0f)) + firstLeadingBit(8u) + extractBits(0xabu, 4, 2)", 12},
      {"pack4x8unorm(vec4(1.0, 0, 0, 0)) - u32(length(vec2(30, 40))) * 5", 5},
      {"frexp(40.0).exp + i32(modf(2.5).whole) + i32(ldexp(1.0, 2)) + -7 % 3", 11}};
  for (const auto& [size, expected] : sizes) {
    const wgx::Kernel kernel(shader("struct Pair { a: i32, b: vec2i } const N = " + size +
                                        "; @group(0) @binding(0) var<storage, read_write> data: array<i32, N>;",
                                    "data[i] = i32(N);"));
    Tensor data;
    kernel({data});
    EXPECT_EQ(data.to_vector<std::int32_t>(), Ints(expected, expected)) << size;
  }
  EXPECT_EQ(after("override a = radians(180.0); override b = pow(a, 2.0); override n = u32(b); var<workgroup> w: "
                  "array<i32, n>;",
                  "data[i] = i32(b * 100) + w[8];", {0}),
            Ints{986});
  EXPECT_RAISES(ShaderError, "kernel:2:", after("var<workgroup> w: array<i32, 1 / 0>;", "data[i] = w[i];", {0}));
}

TEST_F(GpuMeaning, IntegerOperators) {
  const auto results = [](const std::string& body, const Ints& operands) {
    return after("", body, operands, {.threads = 1});
  };
  EXPECT_EQ(
      results("data[2] = data[0] % data[1]; data[3] = data[1] % -2; data[4] %= data[5]; data[5] = data[0] / data[5];",
              {-7, 3, 0, 0, 9, 0}),
      (Ints{-7, 3, -1, 1, 0, -7}));
  EXPECT_EQ(results("let v = vec2(data[0], data[1]) % data[2]; data[0] = v.x; data[1] = v.y;", {INT32_MIN, -8, -3}),
            (Ints{-2, -2, -3}));
  EXPECT_EQ(results("let n = u32(data[0]); data[0] = 1 << n; data[1] >>= n; data[2] = (vec2(data[2]) << vec2(n)).y;",
                    {33, -8, 3}),
            (Ints{2, -4, 6}));
}

TEST_F(GpuMeaning, NanComparesAsInIeee) {
  Floats data{NAN, 1, INFINITY};
  wgx::run_kernel(shader(in_place, R"(
    let x = data[i];
    data[i] = f32(x != x) + 2 * f32(x == x) + 4 * f32(!(x < 2)) + 8 * f32(x >= 2) + 16 * f32(any(vec2(x) != vec2(x)));)"),
                  {data});
  EXPECT_EQ(data, (Floats{21, 2, 14}));
}

TEST_F(GpuMeaning, BuiltInFunctionsAreThoseOfTensors) {
  const Floats given{1e-5F, 0.3F, 50, 1e6F};
  Floats data = given;
  wgx::run_kernel(shader(in_place, "let x = data[i]; data[i] = tanh(x) * sin(vec2(x)).y * pow(-x, 2);"), {data});
  for (std::size_t i = 0; i < given.size(); ++i) {
    const double x = given[i];
    EXPECT_NEAR(data[i] / (std::tanh(x) * std::sin(x) * x * x), 1, 1e-6);
  }
}

TEST_F(GpuMeaning, DoublesAreExactOrRefused) {
  const std::string source =
      shader("@group(0) @binding(0) var<storage, read_write> data: array<f64>;",
             "let x = data[i]; data[i] = exp(x) + sin(x) + pow(x, 1.5) + degrees(x) + f64(i64(-7 * x) % 4);");
  std::vector<double> data{1.25};
  const wgx::Device baseline(wgx::DeviceOptions{.device = "gpu", .baseline_limits = true});
  EXPECT_RAISES(ShaderError, "no 64-bit types", wgx::run_kernel(source, {data}, {.device = baseline}));
  const wgx::Device whole(wgx::DeviceOptions{.device = "gpu", .baseline_limits = false});
  if (std::ranges::count(whole.info().features, "shader-f64") == 0) GTEST_SKIP();
  wgx::run_kernel(source, {data}, {.device = whole});
  EXPECT_NEAR(data[0], std::exp(1.25) + std::sin(1.25) + std::pow(1.25, 1.5) + 1.25 * 180 / std::acos(-1.0), 1e-13);
}

TEST_F(GpuMeaning, WhatTheCompilerRefusesOrGetsWrong) {
  struct Case {
    std::string declarations;
    std::string body;
    int result;
  };
  const std::string parts = R"(
    struct S { a: i32, b: array<i32, 2> }
    var<private> state: S;
    fn next(seed: ptr<private, i32>) -> i32 { *seed += 3; return *seed; }
    fn set(k: i32, to: ptr<function, i32>) { *to += k; }
    fn both(s: ptr<function, S>, k: u32) { set(10, &s.b[k]); set(1, &(*s).a); })";
  for (const auto& [declarations, body, result] : std::vector<Case>{
           {parts,
            "var s = S(1, array(2, 3)); both(&s, i + 1); data[i] = s.a * 100 + s.b[1] + next(&state.b[i]) + "
            "state.b[0];",
            219},
           {"const C = array(array(1.5, 2), array(3, 4));", "data[i] = i32(C[1][i] / 2 * 10);", 15},
           {"", "let a = array(array(1, 2), array(f32(i), 4)); data[i] = i32(a[0][0] / 2 * 10);", 5},
           {"fn f(x: i32) -> i32 { var k = 0; loop { if k >= x { return k; } k++; } }", "data[i] = f(4);", 4},
           {"", "let w = 32u; let k = -1; if (k >= 0) { data[k] = 1; } data[i] = select(1 << w, 9, w == 32);", 9},
           {"alias A = array<i32, 2>; fn f(a: ptr<function, A>) { a[1] = 3; }",
            "var a = A(1, 2); f(&a); data[i] = a[1];", 3},
           {"var<workgroup> w: array<vec2i, 2>;", "const k = 1; w[i][k] = 3; data[i] = w[i].y;", 3},
           {"fn f(a: ptr<function, i32>, b: ptr<function, i32>) -> i32 { return *a + *b; }",
            "var a = array(1, 2); const k = 1; data[i] = f(&a[i], &a[k]);", 3},
           {"", "data[i] = bitcast<i32>(abs(-0.0f)) + abs(-2) + i32(abs(3u));", 5},
           {"const a = 0;", "data[i] = i32(a == 0 || 10 / a > 1);", 1},
           {"", "let vec3 = 2; let bool = 1 < 2; data[i] = vec3i(1, 2, 3)[i] + vec3 + i32(bool);", 4},
           {"const r = frexp(12.0);", "let copy = r; data[i] = r.exp + copy.exp;", 8},
           {"", "data[i] = i32(2147483648.0f) - i32(2147483648.0f + f32(i));", 0},
           {"", "data[i] = 1; // a line ends here\u2028data[i] = 2;", 2}}) {
    EXPECT_EQ(after(declarations, body, {0}), Ints{result}) << body;
  }
  Ints data{0};
  wgx::run_kernel(
      shader(ints + "struct P { s: f32, @align(16) m: array<mat2x2f, 1> } @group(0) @binding(1) var<uniform> u: P;",
             "let c = u; data[i] = i32(c.s * 10 + c.m[0][1].x);"),
      {data, {"u", {1, 2, 3, 4, 5}}});
  EXPECT_EQ(data[0], 14);
  const wgx::Kernel sized(shader(ints + "override n = 0; var<workgroup> w: array<i32, n>;", "data[i] = 8 / n + w[1];"));
  sized({data, {"n", 2}});
  EXPECT_EQ(data[0], 4);
}

TEST_F(GpuMeaning, AnotherEntryPointChangesNothing) {
  const std::string source = shader(in_place +
                                        "@group(0) @binding(1) var<storage, read_write> old: array<f32>;"
                                        "@compute @workgroup_size(1) fn other() { old[0] = 1; }",
                                    "data[i] = 100; data[i] += old[i];");
  Tensor x = wgx::asarray(counting(3));
  wgx::run_kernel(source, {x, x});
  EXPECT_EQ(x.to_vector<float>(), counting(3, 100));
}

TEST_F(GpuMeaning, ANewTensorThatIsTooSmallIsRefused) {
  const std::string source = shader(
      in_place + "struct S { head: vec4f, rest: array<f32> } @group(0) @binding(1) var<storage, read_write> s: S;",
      "s.rest[i] = data[i];");
  Tensor fresh;
  EXPECT_RAISES(ShapeError, "at least 32 bytes", wgx::run_kernel(source, {Floats{1}, fresh}));
}

TEST_F(GpuMeaning, OptionalFeatures) {
  const wgx::Device whole(wgx::DeviceOptions{.device = "gpu", .baseline_limits = false});
  for (const char* feature : {"shader-f16", "subgroups"}) {
    if (std::ranges::count(whole.info().features, feature) == 0) GTEST_SKIP();
  }
  Ints data{0x40003c00, 0};
  wgx::run_kernel(shader("enable f16, subgroups;" + ints, R"(
    let halves = bitcast<vec2h>(subgroupBroadcast(data[i], 0));
    data[i] = select(i32(halves.y), bitcast<i32>(halves.yx), subgroupElect());)"),
                  {data}, {.device = whole});
  EXPECT_EQ(data, (Ints{0x3c004000, 2}));
}

TEST_F(GpuMeaning, MistakesAreShownWhereTheyAre) {
  const std::string declarations = ints + "var<workgroup> n: array<atomic<u32>, 2>; fn f(x: f32) -> f32 { return x; }";
  for (const auto& [body, words] : std::vector<std::pair<std::string, std::string>>{
           {"let x = f32(i) + i;", "5:16: `+` cannot take f32 and u32"},
           {"data[0] = i;", "5:1: `=` cannot take i32 and u32"},
           {"let x = f(i);", "kernel:5:"},
           {"i = 2;", "5:1: 'i' cannot be assigned to"},
           {"let i = 2;", "5:5: 'i' is declared twice"},
           {"n[i] += 1;", "5:1: an atomic is"},
           {"let x = 0xffffffff;", "5:9: i32 cannot hold"},
           {"let x = bitcast<vec2f>(i);", "different sizes"},
           {"} var x = sampler; fn g() {", "needs an address space"},
           {"let v = vec3(i); let q = &v; data[0] = i32(q.xy.x);", "5:26: a pointer can only"},
           {"var a = array(1, 2); g(&a[i], &a[0]); } fn g(x: ptr<function, i32>, y: ptr<function, i32>) { *x += *y;",
            "'a' in two ways"},
           {"g(&a[0]); } var<private> a: array<i32, 2>; fn g(x: ptr<private, i32>) { a[0] = *x;", "'a' in two ways"},
           {"loop { data[0] = 1; }", "nothing can end"},
           {"} fn g() -> i32 { if (data[0] > 0) { return 1; }", "6:1: 'g' can end here"}}) {
    EXPECT_RAISES(ShaderError, words, wgx::Kernel(shader(declarations, body)));
  }
}

TEST_F(GpuMeaning, NamesMayHideBuiltInsAndEachOther) {
  EXPECT_EQ(after("fn select(bits: i32) -> i32 { return bits + 1; } const p = 2; fn print(x: i32) { data[1] = x; }",
                  "var x = 1; let u32 = &x; { var x = 5; *u32 += x; } data[i] = select(x) % p + x; print(3);", {0, 0},
                  {.threads = 1}),
            (Ints{7, 3}));
}

}  // namespace
}  // namespace test
