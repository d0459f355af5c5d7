#include "video/complete.hpp"

#include <set>

namespace wgx::video {
namespace {

using wgsl::Node;

constexpr const char* entry_point = R"(
@compute @workgroup_size(32, 8)
fn wgx_main(@builtin(global_invocation_id) wgx_id: vec3<u32>) { textureStore(wgx_output, wgx_id.xy, pixel(wgx_id.xy)); })";

constexpr const char* texel = R"(
fn texel(picture: texture_2d<f32>, xy: vec2<i32>) -> vec4<f32> {
  return textureLoad(picture, clamp(xy, vec2<i32>(0), vec2<i32>(textureDimensions(picture)) - 1), 0);
})";

// Whether it is in the short form.
bool needs_entry_point(const wgsl::Module& module) {
  const auto is_entry = [](const Node& item) { return item.is_declaration() && item.attribute("compute") != nullptr; };
  if (std::ranges::any_of(module.items(), is_entry)) return false;
  const Node* pixel = module.find("pixel");
  if (pixel == nullptr || pixel->kind != Node::Kind::function)
    fail<ShaderError>("shader", "{} has neither `fn pixel(xy: vec2u) -> vec4f` nor a function marked @compute",
                      module.source.name());
  const wgsl::Analysis analysis(module, std::nullopt);
  const auto is = [&](const Node& type, std::string_view code) {
    return analysis[type].type && analysis[type].type->code == code;
  };
  if (pixel->fields().size() != 1 || !is(pixel->fields()[0], "vec2<u32>") || !is(pixel->type(), "vec4<f32>"))
    module.fail_at(*pixel, "this must be `fn pixel(xy: vec2u) -> vec4f`");
  return true;
}

shader::ShaderPtr completed(wgsl::Source source, const Context& context) {
  const wgsl::Module module(source);
  std::set<std::string_view> undeclared;
  bool has_feedback = module.find("feedback") != nullptr;
  for (const Node& item : module.items()) {
    for (const Node* use : module.uses(item)) {
      if (use->declaration == nullptr) undeclared.insert(use->name());
      has_feedback = has_feedback || use->token->is("feedback");
    }
  }
  const auto supply = [&](std::string_view wanted, const std::string& lines) {
    if (undeclared.contains(wanted)) source.add_own(lines);
  };
  for (const std::string_view texture : {"source", "previous", "texb", "feedback", "second"})
    supply(texture, text("var {}: texture_2d<f32>;", texture));
  supply("bilinear", "var bilinear: sampler;");
  supply("frame", "var<uniform> frame: wgx_Frame; struct wgx_Frame { index: u32, time: f32, size: vec2<u32> }");
  supply("texel", texel);
  const std::array<double, 3>& weights = context.weights;
  supply("luma", text("fn luma(rgb: vec3<f32>) -> f32 {{ return rgb.r * {} + rgb.g * {} + rgb.b * {}; }}", weights[0],
                      weights[1], weights[2]));
  if (needs_entry_point(module))
    source.add_own(text("var wgx_output: {};{}", context.colors.output_type(), entry_point));
  const std::string_view format = context.has_float32 && has_feedback ? "rgba32float" : context.colors.texture_format;
  return shader::Shader::cached(source, {.bounds = context.bounds, .storage_format = std::string(format)});
}

}  // namespace

shader::ShaderPtr complete_shader(const std::string& name, std::string_view saved, const Context& context) {
  return completed(wgsl::Source().add(name, saved), context);
}

shader::ShaderPtr shipped_shader(const std::string& name, Context context) {
  context.bounds = "clamp";
  return completed(wgsl::Source()
                       .add(name, embedded(text("filters/{}", name)))
                       .add_own(embedded("filters/shared"))
                       .add_own(text("const interlaced = {};", context.interlaced)),
                   context);
}

shader::ShaderPtr eraser_for(const shader::Shader& shader) {
  return complete_shader("erase", "fn pixel(xy: vec2u) -> vec4f { return vec4f(); }",
                         {.colors = {shader.options.storage_format}});
}

}  // namespace wgx::video
