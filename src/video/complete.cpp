#include "video/complete.hpp"

#include <ranges>

#include "video/convert.hpp"

namespace wgx::video {
namespace {

using wgsl::Declaration;

// Far from users' own. All are renumbered later.
constexpr int first_binding = 700;

constexpr const char* output = "var wgx_output: texture_storage_2d<rgba8unorm, write>;";
constexpr const char* entry_point = R"(
@compute @workgroup_size(32, 8)
fn wgx_main(@builtin(global_invocation_id) wgx_id: vec3<u32>) {
  let wgx_size = textureDimensions(wgx_output);
  if (wgx_id.x < wgx_size.x && wgx_id.y < wgx_size.y) { textureStore(wgx_output, wgx_id.xy, pixel(wgx_id.xy)); }
})";

constexpr const char* texel = R"(
fn texel(picture: texture_2d<f32>, xy: vec2<i32>) -> vec4<f32> {
  return textureLoad(picture, clamp(xy, vec2<i32>(0), vec2<i32>(textureDimensions(picture)) - 1), 0);
})";

bool needs_numbers(const Declaration& declaration) {
  return declaration.kind == Declaration::Kind::variable && declaration.attributes.empty() &&
         declaration.space() != "private" && declaration.space() != "workgroup";
}

// Whether it is in the short form.
bool needs_entry_point(const wgsl::Module& module) {
  if (std::ranges::any_of(module.declarations, [](const Declaration& d) { return d.attribute("compute") != nullptr; }))
    return false;
  const Declaration* pixel = module.find("pixel");
  if (pixel == nullptr || pixel->kind != Declaration::Kind::function)
    fail<ShaderError>("shader", "{} has neither `fn pixel(xy: vec2u) -> vec4f` nor a function marked @compute",
                      module.source.name());
  const auto is_one_of = [&](wgsl::Tokens type, std::string_view a, std::string_view b) {
    const std::string spelled = without_spaces(type);
    return spelled == a || spelled == b || module.find(spelled) != nullptr;
  };
  const wgsl::Tokens result(std::min(skip(pixel->name + 1) + 2, pixel->value.data()), pixel->value.data());
  if (pixel->fields.size() != 1 || !is_one_of(pixel->fields[0].type, "vec2u", "vec2<u32>") ||
      !is_one_of(result, "vec4f", "vec4<f32>"))
    module.fail_at(*pixel->name, "this must be `fn pixel(xy: vec2u) -> vec4f`");
  return true;
}

}  // namespace

shader::ShaderPtr complete_shader(const std::string& name, std::string_view saved, const Context& context) {
  const wgsl::Module module(wgsl::Source().add(name, saved));
  int binding = first_binding;
  const auto numbers = [&] { return text("@group(0) @binding({}) ", binding++); };
  std::string own = module.source.text();
  wgsl::Names used;
  for (const Declaration& declaration : module.declarations | std::views::reverse) {
    for_each_free_name(declaration, [&](const wgsl::Token& use) { used.insert(use.text); });
    if (!needs_numbers(declaration)) continue;
    const wgsl::Token* keyword = declaration.name;
    while (!keyword->is("var")) --keyword;
    own.insert(keyword->at, numbers());
  }

  wgsl::Source source;
  source.add(name, own);
  const auto supply = [&](std::string_view wanted, const std::string& lines) {
    if (used.contains(wanted) && module.find(wanted) == nullptr) source.add_own(lines);
  };
  for (const std::string_view texture : {"source", "previous", "texb", "feedback", "second"})
    supply(texture, text("{}var {}: texture_2d<f32>;", numbers(), texture));
  supply("bilinear", numbers() + "var bilinear: sampler;");
  supply("frame",
         numbers() + "var<uniform> frame: wgx_Frame; struct wgx_Frame { index: u32, time: f32, size: vec2<u32> }");
  supply("texel", texel);
  const std::array<double, 3>& weights = context.weights;
  supply("luma", text("fn luma(rgb: vec3<f32>) -> f32 {{ return rgb.r * {} + rgb.g * {} + rgb.b * {}; }}", weights[0],
                      weights[1], weights[2]));
  if (needs_entry_point(module)) source.add_own(numbers() + output + entry_point);
  return shader::Shader::cached(source,
                                context.has_float32 && used.contains("feedback") ? "rgba32float" : working_format);
}

shader::ShaderPtr eraser_for(const shader::Shader& shader) {
  return shader::Shader::cached(wgsl::Source()
                                    .add("erase", "fn pixel(xy: vec2u) -> vec4f { return vec4f(); }")
                                    .add_own(text("@group(0) @binding(0) {}{}", output, entry_point)),
                                shader.storage_format);
}

}  // namespace wgx::video
