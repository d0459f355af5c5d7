#include "video/pass.hpp"

#include "core/strings.hpp"
#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"
#include "shader/arguments.hpp"
#include "shader/arrays.hpp"
#include "video/planes.hpp"
#include "wgx/make.hpp"

namespace wgx::video {
namespace {

using shader::Shader;
using shader::Variable;
using Kind = Variable::Kind;

constexpr std::array moment_paths{"frame.index", "frame.time", "frame.size"};

Role role_of(const Shader& shader, const Variable& variable) {
  const std::string type = without_spaces(variable.written_type->tokens);
  const auto require = [&](std::initializer_list<std::string_view> allowed, std::string_view message) {
    if (std::ranges::count(allowed, type) == 0) shader.module.fail_at(*variable.declaration, message);
  };
  if (variable.kind == Kind::sampler) {
    require({"sampler"}, "a filter's sampler is a plain `sampler`");
    return Role::sampler;
  }
  if (variable.kind == Kind::storage_texture) {
    require({"texture_storage_2d<bgra8unorm,write>", "texture_storage_2d<rgba8unorm,write>",
             "texture_storage_2d<rgba16float,write>"},
            "a filter's output is a texture_storage_2d<FORMAT, write>, of bgra8unorm, rgba8unorm or rgba16float");
    return Role::output;
  }
  require({"texture_2d<f32>"}, "a filter reads textures of the type texture_2d<f32>");
  if (variable.name == "previous" || variable.name == "texb") return Role::previous;
  return variable.name == "feedback" ? Role::feedback : variable.name == "second" ? Role::second : Role::source;
}

// With its own storage, which starts with it.
NodePtr uploaded(const shader::Bound& bound, const Device& device) {
  const void* data = bound.host != nullptr ? bound.host->data : bound.bytes.data();
  NodePtr node =
      node_of(bound.tensor != nullptr
                  ? to_device(*bound.tensor, device)
                  : asarray(std::span(static_cast<const std::uint8_t*>(data), bound.size), {.device = device}),
              function);
  schedule::check_indices(node);
  node = schedule::writable(node);
  return node;
}

}  // namespace

Pass::Pass(shader::ShaderPtr shader) : shader_(std::move(shader)) {
  for (const Variable* slot : shader_->slots) {
    if (slot->written) shader_->module.fail_at(*slot->declaration, "a filter writes nothing but its output texture");
    if (!slot->type) roles_.push_back(role_of(*shader_, *slot));
  }
  if (std::ranges::count(roles_, Role::output) != 1)
    shader_->refuse<ShaderError>("a filter writes exactly one storage texture");
  if (std::ranges::count(roles_, Role::source) > 1)
    shader_->refuse<ShaderError>("one texture is the frame, and any other is named previous, texb, feedback or second");
  for (std::size_t i = 0; i < moment_.size(); ++i) {
    const auto found = shader_->targets.find(moment_paths.at(i));
    if (found != shader_->targets.end() && shader_->variables[found->second.variable].kind == Kind::uniform)
      moment_.at(i) = &found->second;
  }
}

bool Pass::is_supplied(const shader::Target& target) const {
  return !shader_->variables[target.variable].type || target.path.starts_with("wgx_") ||
         std::ranges::any_of(moment_, [&](const shader::Target* member) {
           return member != nullptr && (member->path == target.path || target.path == "frame");
         });
}

std::vector<std::string> Pass::names() const {
  std::vector<std::string> list;
  for (const auto& [name, target] : shader_->targets) {
    if (!is_supplied(target) && name.find('.') == std::string::npos && target.type->members.empty())
      list.push_back(name);
  }
  return list;
}

std::string Pass::path_of(const std::string& name) const {
  std::vector<std::string> paths;
  for (const auto& [key, target] : shader_->targets) {
    if (key != target.path || is_supplied(target)) continue;
    if (key == name) return key;
    if (key.ends_with(text(".{}", name))) paths.push_back(key);
  }
  if (paths.size() > 1)
    shader_->refuse(text("several structs have a member {}; write it in full, as {}", quote(name), quote(paths[0])));
  return paths.empty() ? "" : paths[0];
}

void Pass::bind(const Inputs& values, const Device& device, const BackendPtr& backend) {
  KernelArguments given;
  for (const auto& [name, value] : values) given.emplace_back(name, value);
  for (std::size_t i = 0; i < moment_.size(); ++i) {
    if (moment_.at(i) != nullptr) given.emplace_back(moment_paths.at(i), std::vector<Scalar>(i == 2 ? 2 : 1, 0));
  }
  gpu::Backend& gpu = gpu::Backend::of(*backend);
  // A mistake in the text is worth more to the user than a missing value.
  if (!pipeline_) schedule::with_device(gpu, [&] { shader_->validate(gpu); });
  const shader::Arguments arguments(*shader_, given);
  schedule::with_device(gpu, [&] { pipeline_ = shader_->pipeline(gpu, arguments.overrides); });
  bytes_.clear();
  for (const shader::Bound& bound : arguments.bound) bytes_.push_back(bound.bytes);
  arrays_.clear();
  for (const Variable* slot : shader_->slots) {
    if (slot->kind != Kind::storage) continue;
    shader::check_binding(gpu, *shader_, *slot, arguments[*slot].size);
    arrays_.push_back(uploaded(arguments[*slot], device));
  }
}

shader::Printed Pass::run(gpu::Backend& backend, const Views& views, const Moment& moment,
                          backend::Tickets& tickets) const {
  const std::array<std::vector<Scalar>, 3> numbers{
      std::vector<Scalar>{moment.index}, {moment.time}, {moment.size.width, moment.size.height}};
  std::vector<std::byte> frame;
  const shader::Target* supplied = nullptr;
  for (std::size_t i = 0; i < moment_.size(); ++i) {
    if (moment_.at(i) == nullptr) continue;
    supplied = moment_.at(i);
    if (frame.empty()) frame = bytes_[supplied->variable];
    encode(*shader_, *supplied, numbers.at(i), &frame[supplied->offset]);
  }
  shader::Resources resources;
  for (const Variable* slot : shader_->slots) {
    const auto variable = static_cast<std::size_t>(slot - shader_->variables.data());
    if (slot->kind == Kind::uniform)
      resources.uniforms.emplace_back(supplied != nullptr && supplied->variable == variable ? frame : bytes_[variable]);
    if (slot->kind != Kind::storage) continue;
    const schedule::Node& array = *arrays_[resources.buffers.size()];
    resources.add_buffer(*slot, array, array.bytes());
  }
  for (const Role role : roles_) resources.views.push_back(views.at(static_cast<std::size_t>(role)));
  return shader::dispatch(backend, *shader_, pipeline_, {.threads = {moment.size.width, moment.size.height}},
                          std::move(resources), tickets);
}

}  // namespace wgx::video
