// The entry point that calls the user's.
#include <algorithm>

#include "core/strings.hpp"
#include "gpu/codegen/text.hpp"
#include "shader/faults.hpp"
#include "shader/rewrite/writer.hpp"

namespace wgx::shader {
namespace {

// Statements that zero a place. The threads share the elements of an outermost array.
std::string zeroing(const std::string& place, const Type& type, std::uint32_t threads, int level = 0) {
  if (type.kind == Type::Kind::array) {
    return text("for (var k{0} = {1}; k{0} < {2}u; k{0} += {3}u) {{\n{4}}}\n", level,
                level == 0 ? "local_invocation_index" : "0u", type.count, level == 0 ? threads : 1,
                zeroing(text("{}[k{}]", place, level), *type.element, threads, level + 1));
  }
  std::string code;
  for (const Type::Member& member : type.members)
    code += zeroing(place + "." + member.name, *member.type, threads, level);
  if (!type.members.empty()) return code;
  code = type.has_atomic ? text("atomicStore(&{}, 0);", place) : text("{} = {}();", place, type.code);
  return level == 0 ? text("if (local_invocation_index == 0u) {{ {} }}\n", code) : code + "\n";
}

}  // namespace

std::string Writer::entry_argument(const Node& field, Texts& parameters) {
  if (const Node* built_in = field.attribute("builtin")) {
    const wgsl::Token& which = *(*built_in)[0].token;
    if (!which.is_one_of("global_invocation_id workgroup_id num_workgroups local_invocation_id local_invocation_index"))
      parameters.push_back(text("@builtin({0}) {0}: u32", which.text));
    return std::string(which.text);
  }
  Texts members;
  for (const Node& member : unaliased(field.type()).declaration->fields())
    members.push_back(entry_argument(member, parameters));
  return text("{}({})", type_of(field)->code, join(members));
}

std::string Writer::entry_point(const std::array<std::uint32_t, 3>& workgroup_size) {
  Texts parameters{"@builtin(workgroup_id) part_id: vec3u", "@builtin(local_invocation_id) local_invocation_id: vec3u",
                   "@builtin(local_invocation_index) local_invocation_index: u32"};
  Texts arguments;
  for (const Node& field : shader_.entry->fields()) arguments.push_back(entry_argument(field, parameters));
  std::string zeros;
  for (const Node* node : shader_.reached) {
    if (node->space() == "workgroup")
      zeros +=
          zeroing(rewritten_name(*node), *type_of(*node), workgroup_size[0] * workgroup_size[1] * workgroup_size[2]);
  }

  const bool counts_turns = has_loops_ && is_software();
  reports_ = reports_ || counts_turns;
  const auto buffers = std::ranges::count(shader_.slots, Variable::Kind::storage, &Variable::kind);
  const int reports = reports_ ? 1 : 0;
  const int prints = shader_.prints.empty() ? 0 : 1;
  wgsl::Settings settings;
  settings.set("SPARES_RUN", shader_.threads_cooperate ? 1 : 0);
  settings.set("SPARE_TURNS", is_software() ? 1 << 15 : 1 << 20);  // Before Mesa cuts the loop short.
  settings.set("REPORTS", reports);
  settings.set("REPORT", buffers);
  settings.set("COUNTS_TURNS", counts_turns ? 1 : 0);
  settings.set("OUT_OF_TURNS", out_of_turns);
  settings.set("PRINTS", prints);
  settings.set("PRINTED", buffers + reports);
  settings.set("MOST_LINES", Prints::most_lines);
  settings.set("LINE_WORDS", shader_.prints.line_words());
  settings.set("GRID", std::ssize(shader_.slots) + reports + prints);
  return wgsl::expand("shader/rewrite/support.wgsl", settings) +
         text(R"(
@compute @workgroup_size({0}, {1}, {2})
fn wgx_entry({3}) {{
let workgroup_id = part_id + p.first_workgroup;
let num_workgroups = p.workgroups;
let global_invocation_id = workgroup_id * vec3u({0}, {1}, {2}) + local_invocation_id;
wgx_thread = global_invocation_id;
wgx_is_spare = any(wgx_thread > p.last_thread) |
               ((workgroup_id.x == num_workgroups.x - 1u) & (local_invocation_index > p.last_local));
{4}if ({5}) {{
{6}({7});
wgx_finish();
}}
}}
)",
              workgroup_size[0], workgroup_size[1], workgroup_size[2], join(parameters),
              zeros.empty() ? "" : zeros + "workgroupBarrier();\n",
              shader_.threads_cooperate ? "true" : "!wgx_is_spare", rewritten_name(*shader_.entry), join(arguments));
}

}  // namespace wgx::shader
