#include "shader/rewrite.hpp"

#include <algorithm>

namespace wgx::shader {
namespace {

using wgsl::Declaration;
using wgsl::Token;
using wgsl::Tokens;

class Edits {
 public:
  void replace(Tokens tokens, std::string with) { edits_[tokens.front().at] = {tokens.back().end(), std::move(with)}; }

  [[nodiscard]] std::string applied_to(std::string_view text) const {
    std::string result;
    std::size_t done = 0;
    for (const auto& [start, edit] : edits_) {
      result.append(text.substr(done, start - done)).append(edit.second);
      result.append(std::ranges::count(text.substr(start, edit.first - start), '\n'), '\n');
      done = edit.first;
    }
    return result.append(text.substr(done));
  }

 private:
  std::map<std::size_t, std::pair<std::size_t, std::string>> edits_;
};

// What a built-in value becomes, or "" if it stays.
std::string shifted(const Declaration& field, const std::string& value) {
  const wgsl::Attribute* builtin = field.attribute("builtin");
  const std::string_view name = builtin != nullptr && !builtin->arguments.empty() ? builtin->arguments[0].text : "";
  if (name == "global_invocation_id") return value + " + wgx_grid.first_thread";
  if (name == "workgroup_id") return value + " + wgx_grid.first_workgroup";
  return name == "num_workgroups" ? "wgx_grid.workgroups" : "";
}

// Null unless the parameter is a struct.
const Declaration* struct_of(const wgsl::Module& module, const Declaration& parameter) {
  const Declaration* type = module.find(module.unaliased(parameter.type)[0].text);
  return type != nullptr && type->kind == Declaration::Kind::structure ? type : nullptr;
}

bool threads_cooperate(const Shader& shader) {
  return std::ranges::any_of(shader.reached, [&](std::string_view name) {
    const Declaration* declaration = shader.module.find(name);
    if (declaration != nullptr) return declaration->space() == "workgroup";
    return name.ends_with("Barrier") || name.starts_with("subgroup") || name.starts_with("quad");
  });
}

// Renames the entry point's parameters, and declares the old names at the start of its body. Gives the thread's id, or
// "".
std::string shift_ids(const Shader& shader, Edits& edits) {
  std::string prologue = "{";
  std::string thread_id;
  for (const Declaration& parameter : shader.entry->fields) {
    const std::string name(parameter.name->text);
    const std::string given = "wgx_given_" + name;
    std::string value = shifted(parameter, given);
    if (value.ends_with("first_thread")) thread_id = name;
    if (const Declaration* type = struct_of(shader.module, parameter)) {
      value = "wgx_shifted_" + name;
      prologue += text(" var {} = {};", value, given);
      for (const Declaration& member : type->fields) {
        const std::string moved = shifted(member, text("{}.{}", given, member.name->text));
        if (moved.ends_with("first_thread")) thread_id = text("{}.{}", name, member.name->text);
        if (!moved.empty()) prologue += text(" {}.{} = {};", value, member.name->text, moved);
      }
    }
    if (value.empty()) continue;
    edits.replace({parameter.name, 1}, given);
    prologue += text(" let {} = {};", name, value);
  }
  if (!thread_id.empty() && !threads_cooperate(shader))
    prologue += text(" if ({}.x > wgx_grid.last_thread) {{ return; }}", thread_id);
  edits.replace(shader.entry->value.first(1), prologue);
  return thread_id;
}

// NaN gives 0. It also rounds to float16, which a store may do by truncating.
std::string unit_function(std::string_view format) {
  return text(R"(
fn wgx_unit(color: vec4<f32>) -> vec4<f32> {{
  let bits = bitcast<vec4<u32>>(color);
  let one = vec4<u32>(0x3f800000);
  let clamped = select(select(bits, one, bits > one), vec4<u32>(0), bits > vec4<u32>(0x7f800000));
  return bitcast<vec4<f32>>({});
}})",
              format == "rgba16float" ? "(clamped + 0x1000) & vec4<u32>(0xffffe000)" : "clamped");
}

// Gives whether stores now call wgx_unit.
bool change_format(const Shader& shader, std::string_view format, Edits& edits) {
  const bool clamps = std::ranges::any_of(shader.slots, [](const Variable* slot) {
    const Tokens type = slot->written_type;
    return slot->kind == Variable::Kind::storage_texture && type.size() > 2 && type[2].text.ends_with("unorm");
  });
  for (const Token* token = shader.module.tokens.data(); token->kind != Token::Kind::end; ++token) {
    if (token->is("texture_storage_2d") && token[1].is("<") && token[2].kind == Token::Kind::word)
      edits.replace({token + 2, 1}, std::string(format));
    if (!clamps || !token->is("textureStore") || !token[1].is("(")) continue;
    const Token* closing = token + 1 + token[1].span;
    // A comma may stand in a template, and a `<` may be a comparison.
    std::vector<Tokens> arguments = wgsl::split({token + 2, closing}, false);
    if (arguments.size() != 3) arguments = wgsl::split({token + 2, closing}, true);
    if (arguments.size() != 3 || arguments[2].empty()) continue;
    edits.replace({arguments[2].data() - 1, 1}, ", wgx_unit(");
    edits.replace({closing, 1}, "))");
  }
  return clamps;
}

}  // namespace

std::string without_subgroups_directive(const wgsl::Module& module) {
  std::string result = module.source.text();
  const auto blank = [&](const Token& token) { result.replace(token.at, token.text.size(), token.text.size(), ' '); };
  for (const Tokens directive : module.enables) {
    const std::vector<Tokens> names = split(directive.subspan(1, directive.size() - 2), false);
    for (const Tokens name : names) {
      if (name.empty() || !name[0].is("subgroups")) continue;
      const Token* comma = (&name[0] + 1)->is(",") ? &name[0] + 1 : &name[0] - 1;
      if (names.size() == 1) std::ranges::for_each(directive, blank);
      blank(name[0]);
      blank(*comma);
    }
  }
  return result;
}

Rewritten rewrite(const Shader& shader, std::string_view storage_format) {
  Edits edits;
  std::size_t unused = shader.slots.size() + 1;
  for (const Variable& variable : shader.variables) {
    const Declaration& declaration = *variable.declaration;
    if (variable.kind == Variable::Kind::override_) continue;
    const std::size_t slot =
        variable.used ? std::ranges::find(shader.slots, &variable) - shader.slots.begin() : unused++;
    edits.replace(declaration.attribute("group")->whole, "@group(0)");
    edits.replace(declaration.attribute("binding")->whole, text("@binding({})", slot));
    for (const Token& qualifier : declaration.qualifiers) {
      if (qualifier.is("read_write") && variable.kind == Variable::Kind::storage && !variable.written)
        edits.replace({&qualifier, 1}, "read");
    }
  }
  const bool clamps = !storage_format.empty() && change_format(shader, storage_format, edits);
  const bool reads_thread_id = !shift_ids(shader, edits).empty();
  return {edits.applied_to(without_subgroups_directive(shader.module)) + (clamps ? unit_function(storage_format) : "") +
              text("\nstruct wgx_Grid {{ first_thread: vec3<u32>, last_thread: u32, first_workgroup: vec3<u32>, "
                   "workgroups: vec3<u32> }}\n"
                   "@group(0) @binding({}) var<uniform> wgx_grid: wgx_Grid;\n",
                   shader.slots.size()),
          reads_thread_id};
}

}  // namespace wgx::shader
