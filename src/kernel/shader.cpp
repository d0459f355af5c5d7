#include "kernel/shader.hpp"

#include <algorithm>
#include <list>

#include "core/file.hpp"
#include "core/strings.hpp"
#include "kernel/rewrite.hpp"

namespace wgx::kernel {
namespace {

using wgsl::Declaration;
using Kind = Variable::Kind;

constexpr std::size_t most_cached = 64;
constexpr std::size_t most_targets = 10000;

const Declaration* find_entry(const wgsl::Module& module, std::string_view wanted) {
  std::vector<std::string> names;
  for (const Declaration& declaration : module.declarations) {
    if (declaration.kind == Declaration::Kind::function && declaration.attribute("compute") != nullptr)
      names.emplace_back(declaration.name->text);
  }
  if (names.empty()) fail<ShaderError>("shader", "{} has no function marked @compute", module.source.name());
  const std::string name(!wanted.empty() ? wanted : names.size() == 1 ? std::string_view(names[0]) : "main");
  if (std::ranges::count(names, name) == 0) {
    fail<ArgumentError>("shader", "{} has no entry point {}; name one of {}", module.source.name(), quote(name),
                        join(names));
  }
  return module.find(name);
}

// The compiler refuses these without saying where.
bool is_for_fragments(std::string_view function) {
  return function == "dpdx" || function == "dpdy" || function == "fwidth" || function == "textureSample" ||
         function == "textureSampleBias";
}

// Unset for what is not bound.
std::optional<Kind> kind_of(const wgsl::Module& module, const Declaration& declaration) {
  if (declaration.kind == Declaration::Kind::override_) return Kind::override_;
  if (declaration.kind != Declaration::Kind::variable) return {};
  if (declaration.space() == "storage") return Kind::storage;
  if (declaration.space() == "uniform") return Kind::uniform;
  if (declaration.space() == "push_constant")
    module.fail_at(*declaration.name, "wgx binds no push constants; make this a uniform");
  if (!declaration.space().empty() || declaration.type.empty()) return {};
  const std::string_view type = module.unaliased(declaration.type)[0].text;
  if (type.starts_with("texture_")) return type.starts_with("texture_storage") ? Kind::storage_texture : Kind::texture;
  if (type.starts_with("sampler")) return Kind::sampler;
  module.fail_at(*declaration.name, "this variable needs an address space, as in var<storage, read_write>");
}

ShaderPtr find_or_make(std::string_view text, const std::string& name, const std::string& variant,
                       const std::function<ShaderPtr()>& make) {
  struct Entry {
    std::string text, name, variant;
    ShaderPtr shader;
  };
  struct Cache {
    std::mutex mutex;
    std::list<Entry> entries;  // The last that was used is first.
  };
  static auto* const cache = new Cache;
  const std::scoped_lock lock(cache->mutex);
  const auto found = std::ranges::find_if(
      cache->entries, [&](const Entry& e) { return e.text == text && e.name == name && e.variant == variant; });
  if (found != cache->entries.end()) {
    cache->entries.splice(cache->entries.begin(), cache->entries, found);
  } else {
    cache->entries.push_front({std::string(text), name, variant, make()});
    if (cache->entries.size() > most_cached) cache->entries.pop_back();
  }
  return cache->entries.front().shader;
}

}  // namespace

Shader::Shader(wgsl::Source source, std::string_view entry_name, std::string_view storage_format)
    : module(std::move(source)),
      entry(find_entry(module, entry_name)),
      label(module.source.name() +
            (entry->name->is("main") || entry->name->text.starts_with("wgx_") ? "" : text(" ({})", entry->name->text))),
      reached(reachable(module, *entry)),
      storage_format(storage_format) {
  static std::atomic<std::uint64_t> count{0};
  key_ = text("#{}", ++count);
  read_variables();
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Variable& variable = variables[i];
    if (variable.used && variable.kind != Kind::override_) slots.push_back(&variable);
    targets.emplace(variable.name, Target{i, 0, variable.type.get(), variable.name});
  }
  for (const Variable& variable : variables) {
    if (variable.type && !variable.written && !variable.type->is_open) add_targets(targets.at(variable.name));
  }
  std::ranges::stable_sort(slots, {}, &Variable::kind);
  Rewritten rewritten = rewrite(*this, storage_format);
  rewritten_ = std::move(rewritten.text);
  reads_thread_id = rewritten.reads_thread_id;
}

void Shader::read_variables() {
  wgsl::Names written;
  wgsl::Names measured;
  for (const Declaration& declaration : module.declarations) {
    if (declaration.kind != Declaration::Kind::function) continue;
    for_each_free_name(declaration, [&](const wgsl::Token& use) {
      if (is_for_fragments(use.text) && reached.contains(use.text) && module.find(use.text) == nullptr)
        module.fail_at(use, text("a compute shader cannot call {}{}", use.text,
                                 use.is("textureSample") ? "; use textureSampleLevel, with level 0" : ""));
      if (may_write(use)) written.insert(use.text);
      if (is_measured(use)) measured.insert(use.text);
    });
  }
  // An override may take its type from others, whose values come later.
  Overrides any_values;
  for (const Declaration& declaration : module.declarations) {
    if (declaration.kind == Declaration::Kind::override_ && declaration.value.empty())
      any_values.emplace(declaration.name->text, 1);
  }
  wgsl::Constants constants(module, any_values);
  wgsl::Types types(module, constants);
  for (const Declaration& declaration : module.declarations) {
    const std::optional<Kind> kind = kind_of(module, declaration);
    if (!kind) continue;
    Variable variable{&declaration, std::string(declaration.name->text), *kind, module.unaliased(declaration.type)};
    variable.used = reached.contains(variable.name);
    variable.measured = measured.contains(variable.name);
    if (kind == Kind::storage || kind == Kind::uniform || kind == Kind::override_)
      variable.type = types.of(declaration);
    if (kind == Kind::storage && std::ranges::count(declaration.qualifiers, "read_write", &wgsl::Token::text) > 0)
      variable.written = written.contains(variable.name) || variable.type->has_atomic;
    if (kind == Kind::uniform && (variable.type->is_open || variable.type->size > max_uniform_size))
      module.fail_at(*declaration.name,
                     text("a uniform has a fixed size of at most {} bytes; make this var<storage>", max_uniform_size));
    if (kind == Kind::override_ && variable.type->kind != Type::Kind::scalar)
      module.fail_at(*declaration.name, "an override is one number");
    if (kind != Kind::override_) {
      const wgsl::Attribute* group = declaration.attribute("group");
      const wgsl::Attribute* binding = declaration.attribute("binding");
      if (group == nullptr || binding == nullptr)
        module.fail_at(*declaration.name, "this variable needs a @group and a @binding");
      variable.group = constants.whole(group->arguments);
      variable.binding = constants.whole(binding->arguments);
    }
    variables.push_back(std::move(variable));
  }
}

// A member has its whole path as a name, and its own name too unless a variable has that.
void Shader::add_targets(const Target& target) {
  for (const Type::Member& member : target.type->members) {
    if (targets.size() > most_targets) return;
    const Target inner{target.variable, target.offset + member.offset, member.type.get(),
                       target.path + "." + member.name};
    targets.emplace(inner.path, inner);
    const auto [place, added] = targets.try_emplace(member.name, inner);
    if (!added && place->second.path != member.name) {
      const bool rival_is_used = variables[place->second.variable].used;
      if (!rival_is_used) place->second = inner;
      place->second.ambiguous = place->second.ambiguous || (rival_is_used && variables[target.variable].used);
    }
    add_targets(inner);
  }
}

ShaderPtr Shader::cached(std::string_view text, const std::string& name, const std::string& entry) {
  return find_or_make(text, name, entry,
                      [&] { return std::make_shared<const Shader>(wgsl::Source().add(name, text), entry); });
}

ShaderPtr Shader::cached(const wgsl::Source& source, std::string_view storage_format) {
  return find_or_make(source.text(), source.name(), text("<{}>", storage_format),
                      [&] { return std::make_shared<const Shader>(source, "", storage_format); });
}

std::string Shader::declarations() const {
  std::string lines;
  for (const Variable& variable : variables) {
    if (variable.name.starts_with("wgx_")) continue;
    const Declaration& declaration = *variable.declaration;
    const std::string type = variable.type ? variable.type->name : spelling(declaration.type);
    if (variable.kind == Kind::override_) {
      lines += text("\n  override {}: {}{}", variable.name, type,
                    declaration.value.empty() ? "" : " = " + spelling(declaration.value));
      continue;
    }
    std::vector<std::string> members;
    if (variable.type) {
      for (const Type::Member& member : variable.type->members)
        members.push_back(member.name + ": " + member.type->name);
    }
    lines += text("\n  @group({}) @binding({}) var{} {}: {}{}{}", variable.group, variable.binding,
                  declaration.qualifiers.empty() ? "" : "<" + spelling(declaration.qualifiers) + ">", variable.name,
                  type, members.empty() ? "" : " { " + join(members) + " }", variable.used ? "" : "  (unused)");
  }
  return lines.empty() ? " nothing" : lines;
}

// wgpu-native does not check a size that an override sets, nor workgroup memory.
std::array<std::uint32_t, 3> Shader::checked_workgroup_size(const webgpu::Capabilities& device,
                                                            const Overrides& overrides) const {
  const WGPULimits& limits = device.limits;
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
  require(size[0], limits.maxComputeWorkgroupSizeX, "threads along x in a workgroup");
  require(size[1], limits.maxComputeWorkgroupSizeY, "threads along y in a workgroup");
  require(size[2], limits.maxComputeWorkgroupSizeZ, "threads along z in a workgroup");
  require(std::uint64_t{size[0]} * size[1] * size[2], limits.maxComputeInvocationsPerWorkgroup,
          "threads in a workgroup");

  wgsl::Types types(module, constants);
  std::uint64_t shared_bytes = 0;
  for (const Declaration& declaration : module.declarations) {
    if (declaration.space() == "workgroup" && reached.contains(declaration.name->text))
      shared_bytes += round_up(types.of(declaration)->size, 16);
  }
  require(shared_bytes, limits.maxComputeWorkgroupStorageSize, "bytes of workgroup memory");
  require(std::ranges::count(slots, Kind::storage, &Variable::kind), limits.maxStorageBuffersPerShaderStage,
          "storage buffers");
  // One is the grid's.
  require(std::ranges::count(slots, Kind::uniform, &Variable::kind), limits.maxUniformBuffersPerShaderStage - 1,
          "uniforms");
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
  if (backend.pipelines().complaint(rewritten_).empty()) return;
  // The user's own text has the user's own columns.
  const std::string complaint = backend.pipelines().complaint(without_subgroups_directive(module));
  // It gives no place for this one.
  if (complaint.find("valid destination") != std::string::npos) refuse_writes_to_inputs();
  module.source.fail_as(complaint.empty() ? backend.pipelines().complaint(rewritten_) : complaint);
}

std::shared_ptr<const webgpu::Pipeline> Shader::pipeline(gpu::Backend& backend, const Overrides& overrides) const {
  thread_local std::string key;
  key = key_;
  for (const auto& [name, value] : overrides)
    key.append(1, ' ').append(name).append(reinterpret_cast<const char*>(&value), sizeof(value));
  if (auto found = backend.pipelines().find(key)) return found;

  validate(backend);
  using Slot = webgpu::CustomKernel::Slot;
  webgpu::CustomKernel kernel{.name = label,
                              .source = rewritten_,
                              .entry = std::string(entry->name->text),
                              .workgroup_size = checked_workgroup_size(backend.context().capabilities(), overrides)};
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
  auto compiled = backend.pipelines().compile(key, kernel, error);
  if (!compiled) module.source.fail_as(error);
  return compiled;
}

std::string read_shader_file(const std::filesystem::path& path, std::string_view function) {
  return about_file(function, path, [&] {
    const InputFile file(path);
    if (file.size() > wgsl::max_source_bytes)
      wgx::refuse<LimitError>("it has {} bytes, and the limit for a shader is {}", file.size(), wgsl::max_source_bytes);
    return std::string(as_text(file.read(0, file.size(), "the shader")));
  });
}

}  // namespace wgx::kernel
