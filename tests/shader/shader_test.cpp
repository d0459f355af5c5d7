// Reading, compiling and launching a user's shader.
#include "support/shaders.hpp"

namespace test {
namespace {

using GpuShader = OnWebGpu;

const std::string ids = "@group(0) @binding(0) var<storage, read_write> ids: array<u32>;\n";

TEST_F(GpuShader, ChoosesTheEntryPoint) {
  const auto entry = [](const std::string& name, int value) {
    return std::string("@compute @workgroup_size(1) fn ")
        .append(name)
        .append("() { data[0] = ")
        .append(std::to_string(value))
        .append("; }\n");
  };
  Floats data(1);
  wgx::run_kernel(in_place + entry("only", 1), {data});
  EXPECT_EQ(data[0], 1);
  const wgx::Kernel two(in_place + entry("other", 2) + entry("main", 3));
  two({data});
  EXPECT_EQ(data[0], 3);
  two({data}, {.entry = "other"});
  EXPECT_EQ(data[0], 2);
  EXPECT_RAISES(ArgumentError, "name one of a, b", wgx::Kernel(in_place + entry("a", 1) + entry("b", 2)));
  EXPECT_RAISES(ShaderError, "no function marked @compute", wgx::Kernel(""));
  EXPECT_RAISES(ShaderError, "make this a uniform",
                wgx::Kernel("var<immediate> k: f32; @compute @workgroup_size(1) fn main() { _ = k; }"));
}

TEST_F(GpuShader, SetsOverrides) {
  const wgx::Kernel kernel(in_place + R"(
    override scale: f32;
    @id(4) override shift = 1;
    override half = scale / 2;
    override size = 32u;
    override negate: bool = false;
    @compute @workgroup_size(size) fn main(@builtin(global_invocation_id) id: vec3u) {
      data[id.x] = select(1.0, -1.0, negate) * (2 * half + f32(shift));
    })",
                           {.constants = {{"scale", 10}}});
  Floats data(70);
  kernel({data});
  EXPECT_EQ(data, Floats(70, 11));
  kernel({data, {"scale", 0.5}, {"shift", -2}, {"size", 8}, {"negate", true}});
  EXPECT_EQ(data, Floats(70, 1.5));
  EXPECT_RAISES(LimitError, "100000 threads along x", kernel({data, {"size", 100000}}));
  EXPECT_RAISES(ArgumentError, "'k' has no value",
                wgx::run_kernel(shader(in_place + "override k: f32;", "data[i] = k;"), {data}));
}

TEST_F(GpuShader, GridsInThreadsAndInWorkgroups) {
  const wgx::Kernel kernel(ids + R"(
    @compute @workgroup_size(4, 2, 2)
    fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) n: vec3u) {
      if (all(id == n * vec3u(4, 2, 2) - 1)) { ids[0] = id.x; ids[1] = id.y; ids[2] = id.z; }
    })");
  Words last(3);
  kernel({last}, {.threads = {9, 3, 5}});
  EXPECT_EQ(last, Words(3));
  kernel({last}, {.threads = {12, 4, 6}});
  EXPECT_EQ(last, (Words{11, 3, 5}));
  kernel({last}, {.workgroups = {2, 5}});
  EXPECT_EQ(last, (Words{7, 9, 1}));
  EXPECT_EQ(counted([&] { kernel({last}, {.threads = 0}); }).dispatches, 0);
  EXPECT_RAISES(ArgumentError, "give the grid", kernel({last}));
  EXPECT_RAISES(ArgumentError, "not both", kernel({last}, {.threads = 1, .workgroups = 1}));
  EXPECT_RAISES(LimitError, "along y", kernel({last}, {.workgroups = {1, 1LL << 40}}));
}

TEST_F(GpuShader, TheDefaultGridIsExactlyTheLargestArray) {
  Words count{0};
  wgx::run_kernel(shader(R"(
    @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
    @group(0) @binding(1) var<storage> small: array<f32>;
    @group(0) @binding(2) var<storage> large: array<vec2f>;)",
                         "atomicAdd(&count, 1u + u32(small[0] + large[0].x));"),
                  {count, Floats(3), Floats(200)});
  EXPECT_EQ(count[0], 100);
}

TEST_F(GpuShader, GridsPastTheDevicesLimit) {
  const wgx::Kernel kernel(ids + R"(
    struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) count: vec3u }
    @compute @workgroup_size(1) fn main(given: Ids) { ids[given.group.x + given.group.y] += given.count.x * given.count.y; })");
  constexpr std::uint32_t count = 2 * 65535 + 7;
  Words values(count);
  kernel({values});
  kernel({values}, {.workgroups = {1, count}});
  EXPECT_EQ(values, Words(count, 2 * count));
}

TEST_F(GpuShader, EveryThreadReachesABarrier) {
  Words sum{0};
  wgx::run_kernel(ids + R"(
    var<workgroup> parts: array<u32, 64>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      parts[id.x] = id.x;
      workgroupBarrier();
      if (id.x == 0) { for (var k = 0; k < 64; k++) { ids[0] += parts[k]; } }
    })",
                  {sum});
  EXPECT_EQ(sum[0], 63 * 32);
}

TEST_F(GpuShader, ErrorsShowTheUsersLineAndColumn) {
  const std::string source =
      "// caf\xC3\xA9\n@group(3) @binding(11) var<storage, read_write> data: array<f32>;\n"
      "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] = nope; }";
  EXPECT_RAISES(ShaderError, "mine.wgsl:3:94", wgx::Kernel(source, {.name = "mine.wgsl"}));
  EXPECT_RAISES(ShaderError, "data[id.x] = nope; }", wgx::Kernel(source));
  EXPECT_RAISES(ShaderError, "kernel:5:1", wgx::Kernel(shader(in_place, "data[i] = 1u;")));
  EXPECT_RAISES(ShaderError, "kernel:1:8", wgx::Kernel("fn main( {}"));
}

TEST_F(GpuShader, ReadsFilesAsEditorsSaveThem) {
  const auto saved = [](std::string bytes, std::string_view text, bool wide) {
    for (const char c : text) {
      if (c == '\n') bytes.append("\r\0", wide ? 2 : 1);
      bytes.append(1, c).append(wide ? 1 : 0, '\0');
    }
    return bytes;
  };
  const TemporaryFolder folder;
  for (const auto& [start, wide] : {std::pair("\xEF\xBB\xBF", false), {"\xFF\xFE", true}, {"/* caf\xE9 */", false}}) {
    folder.write("good.wgsl", saved(start, doubling, wide));
    Floats data{4};
    wgx::Kernel::load(folder.path / "good.wgsl")({data});
    EXPECT_EQ(data[0], 8);
    folder.write("bad.wgsl", saved(start, shader(in_place, "  data[i] = nope;"), wide));
    EXPECT_RAISES(ShaderError, "bad.wgsl:5:13", wgx::Kernel::load(folder.path / "bad.wgsl"));
  }
  EXPECT_RAISES(FileError, "none.wgsl", wgx::Kernel::load(folder.path / "none.wgsl"));
}

TEST_F(GpuShader, RefusesWhatWouldCrashTheCompilerOrTheDriver) {
  const auto repeated = [](std::string_view part, int times) {
    std::string all;
    for (int i = 0; i < times; ++i) all += part;
    return all;
  };
  for (const std::string& value : {repeated("(", 5000) + "1" + repeated(")", 5000), repeated("data[i] + ", 50000) + "1",
                                   repeated("- ", 50000) + "data[i]", repeated(" ", 1 << 20) + "1"})
    EXPECT_RAISES(Error, "limit", wgx::Kernel(shader(in_place, std::string("data[i] = ").append(value).append(";"))));
  EXPECT_RAISES(LimitError, "bytes of workgroup memory",
                wgx::Kernel(shader(in_place + "var<workgroup> big: array<f32, 1000000>;", "data[i] = big[i];")));
}

TEST_F(GpuShader, RunsOnADeviceMadeFromOptions) {
  const wgx::Device own(wgx::DeviceOptions{.device = "gpu", .baseline_limits = true, .max_binding_bytes = 1024});
  const wgx::Kernel kernel(doubling, {.device = own});
  Floats data(256, 1);
  kernel({data});
  EXPECT_EQ(data, Floats(256, 2));
  EXPECT_EQ(own.counters().dispatches, 1);
  data.push_back(1);
  EXPECT_RAISES(LimitError, "limit on one binding is 1024", kernel({data}));
  Tensor elsewhere = wgx::ones(2);
  EXPECT_RAISES(ArgumentError, "to_device", kernel({elsewhere}));

  Tensor on_cpu = wgx::ones(2, {.device = "cpu"});
  kernel({on_cpu});
  EXPECT_EQ(on_cpu.device(), wgx::Device("cpu"));
  EXPECT_TRUE(holds(on_cpu, {2, 2}));
}

TEST(Shader, ACpuFunctionSeesVariablesMembersAndOverrides) {
  const std::string source = shader(in_and_out + R"(
    struct P { n: u32, k: f32 }
    @group(0) @binding(2) var<uniform> p: P;
    override shift = 2 * 50;)",
                                    "b[i] = a[i] * p.k + f32(shift);");
  const auto on_cpu = [](const wgx::CpuCall& call) {
    EXPECT_RAISES(DTypeError, "holds float32", call.input<int>("a"));
    EXPECT_RAISES(ArgumentError, "does not write", call.output<float>("a"));
    std::ranges::transform(call.input<float>("a"), call.output<float>("b").begin(), [&](float a) {
      return a * call.value<float>("k") + static_cast<float>(call.value<int>("shift"));
    });
  };
  Floats b(2);
  const wgx::KernelArguments arguments{Floats{1, 2}, b, {"n", 0}, {"k", 3}};
  wgx::run_kernel(source, arguments, {.device = "cpu", .cpu = on_cpu});
  EXPECT_EQ(b, (Floats{103, 106}));
  EXPECT_RAISES(NoDeviceError, "WebGPU", wgx::run_kernel(source, arguments, {.device = "cpu"}));
  EXPECT_RAISES(ShapeError, "'a' is empty",
                wgx::run_kernel(source, {Floats(), b, {"n", 0}, {"k", 3}}, {.device = "cpu", .cpu = on_cpu}));
}

}  // namespace
}  // namespace test
