#include "shader/shader.hpp"

#include <algorithm>

#include "core/strings.hpp"
#include "shader/rewrite.hpp"

namespace wgx::shader {
namespace {

using wgsl::Declaration;
using Kind = Variable::Kind;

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
  if (declaration.space() == "immediate" || declaration.space() == "push_constant")
    module.fail_at(*declaration.name, "wgx binds no immediates or push constants; make this a uniform");
  if (!declaration.space().empty() || declaration.type.empty()) return {};
  const std::string_view type = module.unaliased(declaration.type)[0].text;
  if (type.starts_with("texture_")) return type.starts_with("texture_storage") ? Kind::storage_texture : Kind::texture;
  if (type.starts_with("sampler")) return Kind::sampler;
  module.fail_at(*declaration.name, "this variable needs an address space, as in var<storage, read_write>");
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
                  declaration.qualifiers.empty() ? "" : text("<{}>", spelling(declaration.qualifiers)), variable.name,
                  type, members.empty() ? "" : " { " + join(members) + " }", variable.used ? "" : "  (unused)");
  }
  return lines.empty() ? " nothing" : lines;
}

}  // namespace wgx::shader
