// Compiling a shader for a device, within its limits.
#include <algorithm>

#include "core/strings.hpp"
#include "shader/rewrite/rewrite.hpp"
#include "shader/wgsl/rules.hpp"

namespace wgx::shader {

using wgsl::Node;
using Kind = Variable::Kind;

namespace {

Adapter adapter_of(const gpu::Backend& backend) {
  return {backend.runtime().context().capabilities().info, backend.arithmetic};
}

}  // namespace

// wgpu-native does not check workgroup memory, and does not say by how much the others are over.
std::array<std::uint32_t, 3> Shader::checked_workgroup_size(const webgpu::Capabilities& device,
                                                            const wgsl::Analysis& known) const {
  const DeviceLimits& limits = device.info.limits;
  const auto require = [&](std::uint64_t asked, std::uint64_t limit, std::string_view what) {
    if (asked > limit)
      fail<LimitError>(label, "it has {} {}, and the limit of {} is {}", asked, what, device.info.name, limit);
  };
  const Node* given = entry->attribute("workgroup_size");
  if (given == nullptr || given->children.empty() || given->children.size() > 3)
    module.fail_at(*entry, "this needs a @workgroup_size of one to three numbers");
  std::array<std::uint32_t, 3> size{1, 1, 1};
  for (std::size_t i = 0; i < given->children.size(); ++i) {
    size[i] = known.whole((*given)[i]);
    if (size[i] == 0) module.fail_at((*given)[i], "a workgroup cannot have 0 threads");
  }
  require(size[0], device.shader_limits.workgroup_size[0], "threads along x in a workgroup");
  require(size[1], device.shader_limits.workgroup_size[1], "threads along y in a workgroup");
  require(size[2], device.shader_limits.workgroup_size[2], "threads along z in a workgroup");
  require(std::uint64_t{size[0]} * size[1] * size[2], limits.max_workgroup_threads, "threads in a workgroup");

  std::uint64_t shared_bytes = 0;
  for (const Node* item : reached) {
    if (item->space() == "workgroup" && known[*item].type) shared_bytes += round_up(known[*item].type->size, 16);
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

void Shader::validate(gpu::Backend& backend, const wgsl::Analysis& known) const {
  check_rules(known);
  const Rewritten plain = plain_text(*this, known, adapter_of(backend));
  if (const auto complaint = backend.runtime().pipelines().complaint(plain.text))
    fail_as(module.source, plain, *complaint);
}

void Shader::validate(gpu::Backend& backend) const {
  try {
    validate(backend, wgsl::Analysis(module, Overrides()));
  } catch (const ShaderError&) {
    validate(backend, analysis);  // A launch may replace the default that is at fault.
  }
}

std::shared_ptr<const webgpu::Pipeline> Shader::pipeline(gpu::Backend& backend, const Overrides& overrides,
                                                         const Twins& twins) const {
  thread_local std::string key;
  key = key_;
  for (const auto& [name, value] : overrides)
    key.append(1, ' ').append(name).append(reinterpret_cast<const char*>(&value), sizeof(value));
  for (const auto& [later, earlier] : twins) key += text(" {}={}", later, earlier);
  if (auto found = backend.runtime().pipelines().find(key)) return found;

  const wgsl::Analysis known(module, overrides);
  const auto workgroup_size = checked_workgroup_size(backend.runtime().context().capabilities(), known);
  validate(backend, known);
  const Rewritten guarded = guarded_text(*this, known, adapter_of(backend), workgroup_size, twins);
  using Slot = webgpu::CustomKernel::Slot;
  webgpu::CustomKernel kernel{label, guarded.text, "wgx_entry", {}, workgroup_size, guarded.reports};
  for (const Variable* slot : slots) {
    constexpr std::array kinds{Slot::Kind::read, Slot::Kind::texture, Slot::Kind::storage_texture, Slot::Kind::sampler,
                               Slot::Kind::uniform};
    kernel.slots.push_back({slot->written ? Slot::Kind::written : kinds.at(static_cast<std::size_t>(slot->kind)),
                            slot->type ? slot->type->size : 0, webgpu::texture_format(options.storage_format)});
  }
  const auto buffers = std::ranges::count(slots, Kind::storage, &Variable::kind);
  const int own_buffers = (guarded.reports ? 1 : 0) + (prints.empty() ? 0 : 1);
  if (const std::uint32_t most = backend.limits().max_storage_buffers; std::cmp_greater(buffers + own_buffers, most)) {
    fail<LimitError>(label,
                     "it has {} storage buffers, its checks and prints take {} more, and the limit of {} is {}; "
                     "bounds=\"clamp\" takes none",
                     buffers, own_buffers, backend.runtime().context().capabilities().info.name, most);
  }
  kernel.slots.insert(kernel.slots.begin() + buffers, own_buffers, {Slot::Kind::written});
  kernel.slots.push_back({Slot::Kind::uniform, sizeof(GridUniform)});
  webgpu::Complaint error;
  auto compiled = backend.runtime().pipelines().compile(key, kernel, error);
  if (!compiled) fail_as(module.source, guarded, error);
  return compiled;
}

}  // namespace wgx::shader
