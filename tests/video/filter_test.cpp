#include "support/shaders.hpp"

namespace test {
namespace {

using GpuFilter = OnWebGpu;
using Frame = std::vector<std::uint8_t>;
using wgx::FrameFormat;

Frame filtered(wgx::FrameFilter& filter, const Frame& frame) {
  Frame result(filter.output_format().bytes());
  filter(std::as_bytes(std::span(frame)), std::as_writable_bytes(std::span(result)));
  return result;
}

Frame once(const std::vector<wgx::FrameShader>& shaders, const FrameFormat& format, const Frame& frame,
           const wgx::FilterOptions& options = {}) {
  wgx::FrameFilter filter(shaders, format, options);
  return filtered(filter, frame);
}

std::string pixel(const std::string& value, const std::string& declarations = "") {
  return declarations + "\nfn pixel(xy: vec2u) -> vec4f { let c = textureLoad(source, xy, 0); return " + value + "; }";
}

FrameFormat gray(int width, int height = 1) { return FrameFormat::named("gray", {width, height}); }

// Limited-range YUV has chroma near grey and luma away from the ends, so that every colour is in the gamut.
Frame noise(const FrameFormat& format, Random& random) {
  Frame frame(format.bytes());
  const bool is_yuv = format.pixels >= wgx::PixelFormat::yuv420p;
  const std::size_t width = format.bits > 8 ? 2 : 1;
  const int scale = 1 << (format.bits - 8);
  for (std::size_t i = 0; i < frame.size() / width; ++i) {
    const bool is_luma = std::cmp_less(i, format.size.width * format.size.height);
    const int reach = (!is_yuv ? 128 : is_luma ? 50 : 25) * scale;
    const std::int64_t value = pick(random, 128 * scale - reach, 128 * scale + reach - 1);
    for (std::size_t byte = 0; byte < width; ++byte)
      frame[i * width + byte] = static_cast<std::uint8_t>(value >> (8 * byte));
  }
  return frame;
}

TEST_F(GpuFilter, ACopyGivesTheSameBytesInEveryFormat) {
  Random random(1);
  const wgx::Device narrow(wgx::DeviceOptions{.device = "gpu", .max_binding_bytes = 1024});
  for (const char* name : {"bgra", "rgba", "rgb24", "gray", "ya8", "gray10le", "yuv420p", "nv12", "yuv411p", "yuv422p",
                           "yuv444p", "yuva444p", "yuv420p10le", "yuv444p9"}) {
    for (const wgx::FrameSize size : {wgx::FrameSize{1, 1}, {67, 35}}) {
      const FrameFormat format = FrameFormat::named(name, size);
      const Frame frame = noise(format, random);
      EXPECT_EQ(once({"copy"}, format, frame, {.device = narrow}), frame) << name << ' ' << size.width;
    }
  }
}

TEST_F(GpuFilter, ColoursOutsideTheGamutStay) {
  EXPECT_EQ(once({"copy"}, FrameFormat::named("yuv420p", {2, 2}), {81, 81, 235, 235, 100, 200}),
            (Frame{81, 81, 235, 235, 100, 200}));
}

TEST_F(GpuFilter, SlowFeedbackDoesNotStall) {
  wgx::FrameFilter filter({"trails"}, gray(1), {.values = {{"decay", 0.9999}}});
  Frame last = filtered(filter, {255});
  for (int i = 0; i < 200; ++i) last = filtered(filter, {0});
  const bool is_exact = std::ranges::count(wgx::default_device().info().features, "float32-filterable") > 0;
  EXPECT_EQ(last[0], is_exact ? std::lround(255 * std::pow(0.9999, 200)) : 255);
}

TEST_F(GpuFilter, RedIsRed) {
  const auto red = [](const char* name, std::optional<wgx::ColorMatrix> matrix = {}, std::optional<bool> full = {}) {
    FrameFormat format = FrameFormat::named(name, {1, 1});
    format.matrix = matrix;
    format.full_range = full;
    return once({pixel("vec4f(1, 0, 0, 1)")}, format, Frame(format.bytes()));
  };
  EXPECT_EQ(red("bgra"), (Frame{0, 0, 255, 255}));
  EXPECT_EQ(red("rgb24"), (Frame{255, 0, 0}));
  EXPECT_EQ(red("gray"), (Frame{76}));
  // The standards' colour bars.
  EXPECT_EQ(red("yuv420p"), (Frame{81, 90, 240}));
  EXPECT_EQ(red("nv12", wgx::ColorMatrix::bt709), (Frame{63, 102, 240}));
  EXPECT_EQ(red("yuv444p", {}, true), (Frame{76, 85, 255}));
  EXPECT_EQ(red("yuv422p10le", wgx::ColorMatrix::bt709), (Frame{250, 0, 409 % 256, 1, 960 % 256, 3}));
  EXPECT_EQ(once({pixel("c.rrrr")}, {{1, 1}}, {1, 2, 3, 4}), (Frame{3, 3, 3, 3}));
}

TEST_F(GpuFilter, WholeShadersUnderAnyNames) {
  const std::string plain = R"(
    @group(0) @binding(0) var output: Output;
    alias Output = texture_storage_2d<bgra8unorm, write>;
    @group(0) @binding(1) var texa: texture_2d<f32>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
      let c = textureLoad(texa, id.xy, 0);
      textureStore(output, id.xy, vec4<f32>(1 - c.r, c.g, c.b, c.a));
    })";
  const wgx::Device baseline(wgx::DeviceOptions{.device = "gpu", .baseline_limits = true});
  EXPECT_EQ(once({plain}, {{2, 1}}, {1, 2, 3, 4, 5, 6, 7, 8}, {.device = baseline}),
            (Frame{1, 2, 252, 4, 5, 6, 248, 8}));

  const auto times = [](const std::string& format, const std::string& factor) {
    return "@group(2) @binding(7) var a: texture_2d<f32>; @group(1) @binding(0) var b: texture_storage_2d<" + format +
           ", write>;\n@compute @workgroup_size(16, 4) fn go(@builtin(global_invocation_id) id: vec3u) {\n"
           "textureStore(b, id.xy, array<vec4f, 1>(textureLoad(a, id.xy, 0))[0] * " +
           factor + ",); }";
  };
  const Frame frame{1, 77, 200};
  EXPECT_EQ(once({times("rgba8unorm", "0.0625"), times("bgra8unorm", "16")}, gray(3), frame), frame);
  EXPECT_EQ(once({times("rgba8unorm", "5"), times("rgba8unorm", "0.2")}, gray(3), frame), (Frame{1, 51, 51}));
  EXPECT_EQ(once({times("rgba16float", "5"), times("rgba8unorm", "0.2")}, gray(3), frame), frame);
}

TEST_F(GpuFilter, PixelsThatAreLeftOutAreZero) {
  wgx::FrameFilter filter({R"(
    var out: texture_storage_2d<rgba8unorm, write>;
    @compute @workgroup_size(1) fn main() { textureStore(out, vec2u(frame.index, 0), vec4f(1)); })"},
                          gray(2));
  EXPECT_EQ(filtered(filter, {9, 9}), (Frame{255, 0}));
  EXPECT_EQ(filtered(filter, {9, 9}), (Frame{0, 255}));
}

TEST_F(GpuFilter, PreviousFeedbackAndFrame) {
  const auto run = [](const std::vector<wgx::FrameShader>& shaders) {
    wgx::FrameFilter filter(shaders, gray(1), {.fps = 0.1});
    Frame results;
    for (const std::uint8_t value : {10, 20, 40, 80}) results.push_back(filtered(filter, {value})[0]);
    return results;
  };
  EXPECT_EQ(run({pixel("textureLoad(previous, xy, 0)")}), (Frame{10, 10, 20, 40}));
  EXPECT_EQ(run({pixel("c * 2"), pixel("textureLoad(texb, xy, 0)")}), (Frame{20, 20, 40, 80}));
  EXPECT_EQ(run({pixel("c + textureLoad(feedback, xy, 0)"), "difference"}), (Frame{0, 20, 40, 80}));
  EXPECT_EQ(run({pixel("vec4f(f32(frame.index + frame.size.x) + frame.time) / 255")}), (Frame{1, 12, 23, 34}));
}

TEST_F(GpuFilter, Values) {
  const std::string add = pixel("c + (p.size + k) * f32(frame.size.x) / 255",
                                "struct P { size: f32 } var<uniform> p: P; override k = 0.0;");
  wgx::FrameFilter filter({add, add}, gray(1), {.values = {{"size", 1}, {"2.size", 10}, {"1.k", 100}}});
  EXPECT_EQ(filtered(filter, {0}), Frame{111});
  filter.set({{"p.size", 6}});
  EXPECT_RAISES(ShapeError, "takes 1 number", filter.set({{"1.k", 0}, {"2.size", {1, 2}}}));
  EXPECT_EQ(filtered(filter, {0}), Frame{112});

  EXPECT_RAISES(ArgumentError, "'p' has no value", wgx::FrameFilter({add}, gray(1)));
  EXPECT_RAISES(ArgumentError, "no shader has 'sgma'; what can be set is sigma",
                wgx::FrameFilter({"blur"}, gray(1), {.values = {{"sgma", 1}}}));
  EXPECT_RAISES(ArgumentError, "from 1 to 1", wgx::FrameFilter({"blur"}, gray(1), {.values = {{"2.sigma", 1}}}));

  wgx::FrameFilter blur({"blur"}, gray(1), {.values = {{"sigma", 500}}});
  EXPECT_RAISES(LimitError, "the limit is 500", blur.set({{"sigma", 501}}));
  EXPECT_RAISES(ArgumentError, "cannot be negative", blur.set({{"sigma", -1}}));
  EXPECT_RAISES(ArgumentError, "must be finite", blur.set({{"sigma", wgx::sqrt(-wgx::ones(1))}}));
  EXPECT_EQ(filtered(blur, {70}), Frame{70});
  EXPECT_RAISES(
      ArgumentError, "no colour matrix 9",
      wgx::FrameFilter({"copy"}, {.size = {1, 1}, .matrix = std::bit_cast<wgx::ColorMatrix>(std::uint8_t{9})}));

  const std::string look_up = pixel("vec4f(table[u32(c.r * 255)])", "var<storage> table: array<f32>;");
  EXPECT_EQ(once({look_up}, gray(3), {2, 0, 1}, {.values = {{"table", {0, 0.2, 1}}}}), (Frame{255, 0, 51}));
}

TEST_F(GpuFilter, ASecondStreamAndASampler) {
  const std::string stretch = pixel("textureSampleLevel(second, any_name, (vec2f(xy) + 0.5) / vec2f(frame.size), 0)",
                                    "@group(0) @binding(3) var any_name: sampler;");
  wgx::FrameFilter filter({stretch}, gray(4), {.second = gray(2)});
  EXPECT_RAISES(ArgumentError, "set_second", filtered(filter, Frame(4)));
  filter.set_second(std::as_bytes(std::span<const std::uint8_t>(Frame{0, 200})));
  EXPECT_EQ(filtered(filter, Frame(4)), (Frame{0, 50, 150, 200}));
  EXPECT_RAISES(ArgumentError, "no second stream", wgx::FrameFilter({stretch}, gray(4)));
}

TEST_F(GpuFilter, TheOutputSize) {
  const wgx::FilterOptions wider{.out_size = wgx::FrameSize{4, 1}};
  EXPECT_EQ(once({"copy"}, gray(2), {0, 200}, wider), (Frame{0, 50, 150, 200}));
  EXPECT_EQ(once({"scale", pixel("c * f32(xy.x % 2)")}, gray(2), {0, 200}, wider), (Frame{0, 50, 0, 200}));
  EXPECT_EQ(once({pixel("textureLoad(source, xy / 2, 0)")}, gray(2), {7, 200}, wider), (Frame{7, 7, 200, 200}));
}

TEST_F(GpuFilter, FramesInFlightKeepTheirOwnPixelsAndMemoryIsConstant) {
  Random random(2);
  const FrameFormat format{{640, 360}};
  std::vector<Frame> frames;
  std::vector<wgx::PendingFrame> pending;
  const auto work = counted([&] {
    wgx::FrameFilter filter({"copy", "copy"}, format);
    for (int i = 0; i < 12; ++i) {
      pending.push_back(filter.submit(std::as_bytes(std::span(frames.emplace_back(noise(format, random))))));
      if (i < 3) continue;
      Frame result(format.bytes());
      pending[i - 3].take(std::as_writable_bytes(std::span(result)));
      EXPECT_TRUE(result == frames[i - 3]) << i;
    }
  });
  EXPECT_LE(work.peak_bytes, 5 * format.bytes());
  EXPECT_EQ(work.bytes_uploaded, 12 * format.bytes());
  Frame last(format.bytes());
  EXPECT_RAISES(ShapeError, "room for 0", pending.back().take({}));
  pending.back().take(std::as_writable_bytes(std::span(last)));
  EXPECT_TRUE(last == frames.back());
  EXPECT_RAISES(ArgumentError, "taken", pending.back().take({}));
}

TEST_F(GpuFilter, AStreamGoesFromFileToFile) {
  const TemporaryFolder folder;
  std::string frames(4000, 0);
  std::iota(frames.begin(), frames.end(), 0);
  folder.write("in", frames);
  EXPECT_EQ(wgx::filter_stream(
                {"copy"}, {.input = folder.path / "in", .output = folder.path / "out", .size = wgx::FrameSize{5, 2}}),
            100);
  EXPECT_TRUE(folder.read("out") == frames);
}

TEST_F(GpuFilter, Mistakes) {
  const auto make = [](const wgx::FrameShader& shader, const FrameFormat& format = gray(1)) {
    return wgx::FrameFilter({shader}, format);
  };
  EXPECT_RAISES(ShaderError, "mine.wgsl:2:75", make({pixel("nope"), "mine.wgsl"}));
  EXPECT_RAISES(ShaderError, "must be `fn pixel", make("fn pixel(xy: vec2f) -> vec4f { return vec4f(); }"));
  EXPECT_RAISES(ShaderError, "2:75: a compute shader cannot call textureSample; use",
                make(pixel("textureSample(source, bilinear, c.xy)")));
  EXPECT_RAISES(ShaderError, "return type", make(pixel("c.rgb")));
  EXPECT_RAISES(ShaderError, "neither", make("fn other() {}"));
  EXPECT_RAISES(ShaderError, "writes nothing but", make(doubling));
  EXPECT_RAISES(ShaderError, "one texture is the frame",
                make(pixel("c + textureLoad(other, xy, 0)", "var other: texture_2d<f32>;")));
  EXPECT_RAISES(ArgumentError, "did you mean 'edges'", make("edge"));
  EXPECT_RAISES(LimitError, "on each side", make("copy", gray(1000000)));
  EXPECT_RAISES(ArgumentError, "0x1", make("copy", gray(0)));
  EXPECT_RAISES(ShapeError, "has 2 bytes, and 3 were given", once({"copy"}, gray(2), Frame(3)));
}

}  // namespace
}  // namespace test
