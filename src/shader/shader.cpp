#include "shader/shader.hpp"

#include <algorithm>

#include "core/strings.hpp"

namespace wgx::shader {
namespace {

using wgsl::Node;
using Kind = Variable::Kind;

constexpr std::size_t most_targets = 10000;

const Node* find_entry(const wgsl::Module& module, std::string_view wanted) {
  std::vector<std::string> names;
  for (const Node& item : module.items()) {
    if (item.kind == Node::Kind::function && item.attribute("compute") != nullptr) names.emplace_back(item.name());
  }
  if (names.empty()) fail<ShaderError>("shader", "{} has no function marked @compute", module.source.name());
  const std::string name(!wanted.empty() ? wanted : names.size() == 1 ? std::string_view(names[0]) : "main");
  if (std::ranges::count(names, name) == 0) {
    fail<ArgumentError>("shader", "{} has no entry point {}; name one of {}", module.source.name(), quote(name),
                        join(names));
  }
  return module.find(name);
}

bool asks_for_checks(const std::string& bounds) {
  if (!bounds.empty() && bounds != "raise" && bounds != "clamp")
    fail<ArgumentError>("shader", "bounds is 'raise' or 'clamp', not {}", quote(bounds));
  return bounds != "clamp";
}

// Unset for what is not bound.
std::optional<Kind> kind_of(const wgsl::Analysis& analysis, const Node& item) {
  if (item.kind == Node::Kind::override_) return Kind::override_;
  if (item.kind != Node::Kind::variable) return {};
  if (item.space() == "storage") return Kind::storage;
  if (item.space() == "uniform") return Kind::uniform;
  if (item.space() == "immediate" || item.space() == "push_constant")
    analysis.module.fail_at(item, "wgx binds no immediates or push constants; make this a uniform");
  if (!item.space().empty()) return {};
  if (const wgsl::TypePtr& type = analysis[item.type()].type; !type || type->kind != Type::Kind::texture)
    analysis.module.fail_at(item, "this variable needs an address space, as in var<storage, read_write>");
  const std::string_view type = unaliased(item.type()).name();
  return type.starts_with("sampler")           ? Kind::sampler
         : type.starts_with("texture_storage") ? Kind::storage_texture
                                               : Kind::texture;
}

bool is_thread_id(const Node& field) {
  const Node* built_in = field.attribute("builtin");
  return built_in != nullptr && !built_in->children.empty() && (*built_in)[0].token->is("global_invocation_id");
}

}  // namespace

Shader::Shader(wgsl::Source source, ShaderOptions given)
    : module(std::move(source)),
      options(std::move(given)),
      checks_bounds(asks_for_checks(options.bounds)),
      entry(find_entry(module, options.entry)),
      label(module.source.name() +
            (entry->token->is("main") || entry->name().starts_with("wgx_") ? "" : text(" ({})", entry->name()))),
      reached(module.reachable(*entry)),
      analysis(module, std::nullopt),
      prints(analysis, reached) {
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
  read_calls();
}

void Shader::read_calls() {
  for (const Node& parameter : entry->fields()) {
    const Node* structure = unaliased(parameter.type()).declaration;
    reads_thread_id = reads_thread_id || is_thread_id(parameter) ||
                      (structure != nullptr && std::ranges::any_of(structure->fields(), is_thread_id));
  }
  for (const Node* item : reached) {
    for (const Node* use : module.uses(*item)) {
      if (use->declaration != nullptr) continue;
      const std::string_view name = use->name();
      // The compiler refuses these without saying where.
      if (use->token->is_one_of("textureSample textureSampleBias") || name.starts_with("dpd") ||
          name.starts_with("fwidth"))
        module.fail_at(*use, text("a compute shader cannot call {}{}", name,
                                  name == "textureSample" ? "; use textureSampleLevel, with level 0" : ""));
      threads_cooperate = threads_cooperate || is_cooperative(name);
    }
  }
}

void Shader::read_variables() {
  for (const Node& item : module.items()) {
    const std::optional<Kind> kind = kind_of(analysis, item);
    if (!kind) continue;
    Variable variable{&item, std::string(item.name()), *kind, &unaliased(item.type())};
    variable.used = std::ranges::count(reached, &item) > 0;
    const auto is_among = [&](const wgsl::Analysis::Uses& uses) {
      return std::ranges::any_of(reached, [&](const Node* function) { return uses.contains({function, &item}); });
    };
    variable.measured = is_among(analysis.measured);
    if (kind == Kind::storage || kind == Kind::uniform || kind == Kind::override_) {
      variable.type = analysis[item].type;
      if (!item.type().exists() && !variable.type) module.fail_at(item, "this needs a type");
      if (!variable.type || variable.type->kind == Type::Kind::texture)
        module.fail_at(item.type(),
                       text("{} is not a type that a buffer can hold", quote(spelling(item.type().tokens))));
    }
    if (kind == Kind::storage && is_read_write(item))
      variable.written = is_among(analysis.written) || variable.type->has_atomic;
    if (kind == Kind::uniform && (variable.type->is_open || variable.type->size > max_uniform_size))
      module.fail_at(item,
                     text("a uniform has a fixed size of at most {} bytes; make this var<storage>", max_uniform_size));
    if (kind == Kind::override_ && variable.type->kind != Type::Kind::scalar)
      module.fail_at(item, "an override is one number");
    const Node* group = item.attribute("group");
    const Node* binding = item.attribute("binding");
    if (group != nullptr && binding != nullptr) {
      variable.group = analysis.argument_of(*group);
      variable.binding = analysis.argument_of(*binding);
    } else if (kind != Kind::override_ && options.storage_format.empty()) {
      module.fail_at(item, "this variable needs a @group and a @binding");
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
    const Node& declaration = *variable.declaration;
    const std::string type = variable.type ? variable.type->name : spelling(declaration.type().tokens);
    if (variable.kind == Kind::override_) {
      lines += text("\n  override {}: {}{}", variable.name, type,
                    declaration.value().exists() ? " = " + spelling(declaration.value().tokens) : "");
      continue;
    }
    std::vector<std::string> members;
    if (variable.type) {
      for (const Type::Member& member : variable.type->members)
        members.push_back(member.name + ": " + member.type->name);
    }
    const bool has_numbers = declaration.attribute("binding") != nullptr;
    lines += text("\n  {}var{} {}: {}{}{}",
                  has_numbers ? text("@group({}) @binding({}) ", variable.group, variable.binding) : "",
                  spelling(declaration[1].tokens), variable.name, type,
                  members.empty() ? "" : " { " + join(members) + " }", variable.used ? "" : "  (unused)");
  }
  return lines.empty() ? " nothing" : lines;
}

}  // namespace wgx::shader
