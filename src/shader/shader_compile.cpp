// Compiling a shader for a device, within its limits.
#include <algorithm>

#include "core/strings.hpp"
#include "shader/rewrite.hpp"

namespace wgx::shader {

using wgsl::Declaration;
using Kind = Variable::Kind;

// wgpu-native does not check a size that an override sets, nor workgroup memory.
std::array<std::uint32_t, 3> Shader::checked_workgroup_size(const webgpu::Capabilities& device,
                                                            const Overrides& overrides) const {
  const DeviceLimits& limits = device.info.limits;
  const auto require = [&](std::uint64_t asked, std::uint64_t limit, std::string_view what) {
    if (asked > limit)
      fail<LimitError>(label, "it has {} {}, and the limit of {} is {}", asked, what, device.info.name, limit);
  };
  const wgsl::Attribute* attribute = entry->attribute("workgroup_size");
  const std::vector<wgsl::Tokens> given =
      attribute != nullptr ? split(attribute->arguments, false) : std::vector<wgsl::Tokens>();
  if (given.empty() || given.size() > 3)
    module.fail_at(*entry->name, "this needs a @workgroup_size of one to three numbers");
  wgsl::Constants constants(module, overrides);
  std::array<std::uint32_t, 3> size{1, 1, 1};
  for (std::size_t i = 0; i < given.size(); ++i) {
    size[i] = constants.whole(given[i]);
    if (size[i] == 0) module.fail_at(given[i][0], "a workgroup cannot have 0 threads");
  }
  require(size[0], device.shader_limits.workgroup_size[0], "threads along x in a workgroup");
  require(size[1], device.shader_limits.workgroup_size[1], "threads along y in a workgroup");
  require(size[2], device.shader_limits.workgroup_size[2], "threads along z in a workgroup");
  require(std::uint64_t{size[0]} * size[1] * size[2], limits.max_workgroup_threads, "threads in a workgroup");

  wgsl::Types types(module, constants);
  std::uint64_t shared_bytes = 0;
  for (const Declaration& declaration : module.declarations) {
    if (declaration.space() == "workgroup" && reached.contains(declaration.name->text))
      shared_bytes += round_up(types.of(declaration)->size, 16);
  }
  require(shared_bytes, limits.max_workgroup_bytes, "bytes of workgroup memory");
  require(std::ranges::count(slots, Kind::storage, &Variable::kind), limits.max_storage_buffers, "storage buffers");
  // One is the grid's.
  require(std::ranges::count(slots, Kind::uniform, &Variable::kind), device.shader_limits.uniforms - 1, "uniforms");
  std::uint64_t uniform_bytes = sizeof(GridUniform);
  for (const Variable* slot : slots) uniform_bytes += slot->kind == Kind::uniform ? round_up(slot->type->size, 256) : 0;
  require(uniform_bytes, webgpu::Stream::max_uniform_bytes, "bytes of uniforms");
  return size;
}

void Shader::refuse_writes_to_inputs() const {
  for (const Declaration& declaration : module.declarations) {
    for_each_free_name(declaration, [&](const wgsl::Token& use) {
      const auto found = std::ranges::find(variables, use.text, &Variable::name);
      if (found != variables.end() && !found->written && may_write(use) && !(&use)[-1].is("&"))
        module.fail_at(use, text("{} is read-only", quote(use.text)));
    });
  }
}

void Shader::validate(gpu::Backend& backend) const {
  if (backend.runtime().pipelines().complaint(rewritten_).empty()) return;
  // The user's own text has the user's own columns.
  const std::string complaint = backend.runtime().pipelines().complaint(without_subgroups_directive(module));
  // It gives no place for this one.
  if (complaint.find("valid destination") != std::string::npos) refuse_writes_to_inputs();
  module.source.fail_as(complaint.empty() ? backend.runtime().pipelines().complaint(rewritten_) : complaint);
}

std::shared_ptr<const webgpu::Pipeline> Shader::pipeline(gpu::Backend& backend, const Overrides& overrides) const {
  thread_local std::string key;
  key = key_;
  for (const auto& [name, value] : overrides)
    key.append(1, ' ').append(name).append(reinterpret_cast<const char*>(&value), sizeof(value));
  if (auto found = backend.runtime().pipelines().find(key)) return found;

  validate(backend);
  using Slot = webgpu::CustomKernel::Slot;
  webgpu::CustomKernel kernel{
      .name = label,
      .source = rewritten_,
      .entry = std::string(entry->name->text),
      .workgroup_size = checked_workgroup_size(backend.runtime().context().capabilities(), overrides)};
  for (const Variable* slot : slots) {
    constexpr std::array kinds{Slot::Kind::read, Slot::Kind::texture, Slot::Kind::storage_texture, Slot::Kind::sampler,
                               Slot::Kind::uniform};
    kernel.slots.push_back({slot->written ? Slot::Kind::written : kinds.at(static_cast<std::size_t>(slot->kind)),
                            slot->type ? slot->type->size : 0, webgpu::texture_format(storage_format)});
  }
  kernel.slots.push_back({Slot::Kind::uniform, sizeof(GridUniform)});
  wgsl::Constants constants(module);
  for (const Variable& variable : variables) {
    if (variable.kind != Kind::override_) continue;
    const auto given = overrides.find(variable.name);
    if (given == overrides.end() && !variable.declaration->value.empty()) continue;
    // The compiler wants a value even for one that the entry point does not use.
    const wgsl::Attribute* id = variable.declaration->attribute("id");
    kernel.constants.emplace_back(id != nullptr ? std::to_string(constants.whole(id->arguments)) : variable.name,
                                  given != overrides.end() ? given->second : 1);
  }
  std::string error;
  auto compiled = backend.runtime().pipelines().compile(key, kernel, error);
  if (!compiled) module.source.fail_as(error);
  return compiled;
}

}  // namespace wgx::shader
