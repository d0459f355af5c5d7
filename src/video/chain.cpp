#include "video/chain.hpp"

#include <charconv>
#include <cmath>
#include <set>

#include "core/strings.hpp"
#include "platform/files.hpp"
#include "shader/inputs.hpp"
#include "wgx/views.hpp"

namespace wgx {

std::vector<FilterInfo> filters() {
  return {{"copy", "The frame as it is"},
          {"grayscale", "Luma, by the stream's matrix"},
          {"blur", "A Gaussian blur; sigma is in pixels, up to 500", {{"sigma", {2}}}},
          {"sharpen", "Adds each pixel's differences from its four neighbours", {{"amount", {1}}}},
          {"edges", "The size of Sobel's gradient, in each channel", {{"gain", {1}}}},
          {"difference", "The size of the change since the frame before", {{"gain", {1}}}},
          {"trails", "Bright things fade slowly", {{"decay", {0.9}}}},
          {"chromakey",
           "Shows `second`, or else transparent black, where the colour is near the key",
           {{"key", {0, 1, 0}}, {"tolerance", {0.3}}, {"softness", {0.1}}}},
          {"scale", "Resizes to the output size, with a triangle filter that widens to shrink"}};
}

FrameShader FrameShader::load(const std::filesystem::path& path) {
  // With a line end, it cannot be taken for a name.
  return {wgsl::Source().add(platform::to_text(path), shader::read_shader_file(path, video::function)).text(),
          platform::to_text(path)};
}

namespace video {
namespace {

constexpr std::size_t max_shaders = 256;
constexpr float max_sigma = 500;

// One that is separable runs along x and then along y.
void add_shipped(std::vector<Stage>& stages, const std::string& name, std::size_t number, FrameSize from, FrameSize to,
                 const Context& context) {
  const std::vector<FilterInfo> all = filters();
  const auto found = std::ranges::find(all, name, &FilterInfo::name);
  if (found == all.end()) {
    std::vector<std::string> known;
    std::ranges::transform(all, std::back_inserter(known), &FilterInfo::name);
    fail<ArgumentError>(function, "there is no shader {}; wgx ships {}{}", quote(name), join(known),
                        suggestion(name, known));
  }
  Stage stage{Pass(shipped_shader(name, context)), number, to, {}, true};
  for (const auto& [parameter, numbers] : found->parameters)
    stage.values.emplace(parameter, std::vector<Scalar>(numbers.begin(), numbers.end()));
  if (stage.pass.shader().targets.contains("wgx_axis")) {
    stages.push_back(stage);
    stages.back().size.height = from.height;
    stages.back().values.emplace("wgx_axis", 0);
    stage.values.emplace("wgx_axis", 1);
  }
  stages.push_back(std::move(stage));
}

// A shipped shader would make some picture of any number.
void check_parameters(const Inputs& values) {
  for (const auto& [name, value] : values) {
    const Tensor numbers = astype(shader::to_tensor(value, "cpu", function, name), float32);
    for (const float number : numbers.to_vector<float>()) {
      if (!std::isfinite(number)) fail<ArgumentError>(function, "{} must be finite, and is {}", quote(name), number);
      if (number < 0 && (name == "sigma" || name == "softness"))
        fail<ArgumentError>(function, "{} cannot be negative, and is {}", quote(name), number);
      if (number > max_sigma && name == "sigma")
        fail<LimitError>(function, "'sigma' is {}, and the limit is {}", number, max_sigma);
    }
  }
}

// "2.gain" gives 2 and "gain", and "gain" gives 0.
std::pair<std::size_t, std::string> split_key(const std::string& key, std::size_t shaders) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), number);
  if (end == key.data() || *end != '.') return {0, key};
  if (number < 1 || number > shaders)
    fail<ArgumentError>(function, "{} names no shader: they are numbered from 1 to {}", quote(key), shaders);
  return {number, end + 1};
}

}  // namespace

Context context_for(const std::vector<FrameShader>& shaders, const FrameFormat& format, FrameSize out_size,
                    const Device& device, const std::string& bounds) {
  const bool has_float32 = std::ranges::count(device.info().features, "float32-filterable") > 0;
  const bool only_averages = std::ranges::all_of(shaders, [](const FrameShader& shader) {
    return shader.text == "copy" || shader.text == "scale" || shader.text == "blur";
  });
  const Colors colors{format.bits > (has_float32 ? 8 : 10) ? "rgba32float" : "rgba16float", !only_averages,
                      out_size != format.size};
  return {Planes(format).weights, has_float32, colors, format.interlaced, bounds};
}

std::vector<Stage> make_chain(const std::vector<FrameShader>& shaders, FrameSize size, FrameSize out_size,
                              const Context& context) {
  if (shaders.empty()) fail<ArgumentError>(function, "give at least one shader");
  if (shaders.size() > max_shaders)
    fail<LimitError>(function, "there are {} shaders, and the limit is {}", shaders.size(), max_shaders);
  const bool has_scale = std::ranges::count(shaders, "scale", &FrameShader::text) > 0;
  std::vector<Stage> stages;
  for (std::size_t number = 1; number <= shaders.size(); ++number) {
    const FrameShader& shader = shaders[number - 1];
    if (wgsl::is_identifier(shader.text)) {
      add_shipped(stages, shader.text, number, size, shader.text == "scale" ? out_size : size, context);
    } else {
      const bool resizes = number == shaders.size() && !has_scale;
      stages.push_back({Pass(complete_shader(shader.name, shader.text, context)), number, resizes ? out_size : size});
      if (stages.back().pass.uses(Role::sampler) && context.colors.texture_format == "rgba32float" &&
          !context.has_float32)
        fail<LimitError>(function, "{} has a sampler, which for 16 bits needs a device with float32-filterable",
                         shader.name);
      if (!stages.back().pass.is_short()) stages.back().eraser.emplace(eraser_for(stages.back().pass.shader()));
    }
    size = stages.back().size;
  }
  if (size != out_size) add_shipped(stages, "scale", 0, size, out_size, context);
  return stages;
}

void bind_chain(std::vector<Stage>& stages, const Inputs& values, const Device& device, const BackendPtr& backend) {
  const std::size_t shaders = std::ranges::max(stages, {}, &Stage::number).number;
  std::vector<Inputs> own(stages.size());
  // Keys with a number sort first, and so win.
  for (const auto& [key, value] : values) {
    const auto [number, name] = split_key(key, shaders);
    std::set<std::string> known;
    bool is_known = false;
    for (std::size_t i = 0; i < stages.size(); ++i) {
      if (number != 0 && stages[i].number != number) continue;
      const std::string path = stages[i].pass.path_of(name);
      if (!path.empty()) own[i].emplace(path, shader::snapshot(value));
      is_known = is_known || !path.empty();
      for (const std::string& other : stages[i].pass.names()) known.insert(other);
    }
    if (is_known) continue;
    fail<ArgumentError>(function, "{} has {}; what can be set is {}",
                        number == 0 ? "no shader" : text("shader {}", number),
                        number == 0 ? quote(name) : text("no {}", quote(name)),
                        known.empty() ? "nothing" : join({known.begin(), known.end()}));
  }
  for (std::size_t i = 0; i < stages.size(); ++i) {
    own[i].insert(stages[i].values.begin(), stages[i].values.end());
    stages[i].values = std::move(own[i]);
    stages[i].pass.bind(stages[i].values, device, backend);
    if (stages[i].is_shipped) check_parameters(stages[i].values);
    if (std::optional<Pass>& eraser = stages[i].eraser) eraser->bind({}, device, backend);
  }
}

}  // namespace video
}  // namespace wgx
