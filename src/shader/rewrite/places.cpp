// Reads and writes of memory, with their bounds checked.
#include <algorithm>

#include "core/strings.hpp"
#include "shader/faults.hpp"
#include "shader/rewrite/writer.hpp"

namespace wgx::shader {

namespace {

using Kind = Node::Kind;

bool holds_two_rows(const Type& type) {
  if (type.kind == Type::Kind::matrix) return type.element->count == 2;
  return (type.element && holds_two_rows(*type.element)) ||
         std::ranges::any_of(type.members, [](const Type::Member& member) { return holds_two_rows(*member.type); });
}

// Statements that load `$` into `result`, down to each such matrix.
std::string in_pieces(const Type& type, const std::string& path) {
  if (type.kind < Type::Kind::array || !holds_two_rows(type)) return text("result{0} = ${0};", path);
  if (type.kind == Type::Kind::array)
    return text("for (var k{0} = 0; k{0} < {1}; k{0}++) {{ {2} }}", path.size(), type.count,
                in_pieces(*type.element, text("{}[k{}]", path, path.size())));
  std::string code;
  for (const Type::Member& member : type.members) code += in_pieces(*member.type, path + "." + member.name);
  return code;
}

}  // namespace

Place whole_place(const Node& root) {
  return {root.kind == Kind::field ? text("(*{})", rewritten_name(root)) : rewritten_name(root), {}, &root};
}

Place Writer::place_of(const Node& node) {
  if (node.kind == Kind::name) {
    if (const auto found = pointers_.find(node.declaration); found != pointers_.end()) return found->second;
    return whole_place(twins_.contains(node.declaration) ? *twins_[node.declaration] : *node.declaration);
  }
  Place place = place_of(node[0]);
  if (node.kind == Kind::member) place.append(text(".{}", node.name()));
  if (node.kind != Kind::index) return place;
  if (const auto index = checked_index(node, place)) {
    place.indices.push_back(*index);
  } else {
    // A helper cannot see a function's own constants.
    const std::string known = literal_text(facts(node[1]));
    place.append(text("[{}]", known.empty() ? expression(node[1]) : known));
  }
  return place;
}

// Unset for one that the compiler checks. `whole` is only needed for an open array, which no index can come before.
std::optional<Place::Index> Writer::checked_index(const Node& node, const Place& whole) {
  const Type& array = *type_of(node[0]);
  if (!array.is_open && facts(node[1]).is_const) return {};
  const Type& type = *type_of(node[1]);
  std::string value = expression(node[1]);
  if (itemsize(type.lane()) == 8 && !type.is_abstract) value = text("min(u64({}), 0xffffffff)", value);
  std::string length = array.is_open ? text("arrayLength(&{})", whole.start) : text("{}u", array.count);
  const auto slot = std::ranges::find(shader_.slots, whole.root, &Variable::declaration);
  if (array.is_open && array.stride == 2 && slot != shader_.slots.end() &&
      slot - shader_.slots.begin() < most_padded_buffers)
    length = text("({} - ((p.padded_buffers >> {}u) & 1u))", length, slot - shader_.slots.begin());
  return Place::Index{text("u32({})", value), length,
                      site_of(node, type.holds(int32) ? Fault::signed_index : Fault::index), ""};
}

std::string Writer::settle(Place& place) {
  std::string code;
  for (Place::Index& index : place.indices) {
    std::string own = text("wgx_index{}", temporaries_++);
    code += text("let {} = {};\n", own, index.value);
    index.value = std::move(own);
  }
  return code;
}

std::string Writer::direct(const Place& place) {
  std::string code = place.start;
  for (const auto& [value, length, site, after] : place.indices) {
    reports_ = reports_ || shader_.checks_bounds;
    code += text("[{}]{}", shader_.checks_bounds ? text("wgx_at({}, {}, {}u)", value, length, site) : value, after);
  }
  return code;
}

// A bad index must not reach memory that other threads see. A spare thread's is no fault, so it must not give a value.
bool Writer::needs_guard(const Place& place, bool writes) const {
  const std::string_view space = place.root->space();
  if (place.indices.empty() || space.empty() || space == "function") return false;
  if (space != "storage" && space != "workgroup") return shader_.checks_bounds && shader_.threads_cooperate;
  return shader_.checks_bounds || (writes && shader_.threads_cooperate);
}

std::string Writer::guarded_call(const Place& place, const std::string& action, const Texts& types, const Texts& values,
                                 const std::string& result) {
  Texts parameters;
  Texts arguments;
  Texts tests;
  std::string path = place.start;
  for (const auto& [value, length, site, after] : place.indices) {
    const std::size_t k = tests.size();
    const std::string test = text("(i{} < {})", k, length);
    tests.push_back(shader_.checks_bounds ? text("wgx_note({0}, vec3u(site{1}, i{1}, {2}))", test, k, length) : test);
    parameters.push_back(text("i{0}: u32, site{0}: u32", k));
    arguments.push_back(text("{}, {}u", value, site));
    path += text("[i{}]{}", k, after);
  }
  for (std::size_t k = 0; k < types.size(); ++k) {
    parameters.push_back(text("v{}: {}", k, types[k]));
    arguments.push_back(values[k]);
  }
  reports_ = reports_ || (shader_.checks_bounds && !tests.empty());
  std::string work;
  for (const char c : action) work += c == '$' ? path : std::string(1, c);
  const std::string guarded = text("if ({}) {{ {}; }}", tests.empty() ? "true" : join(tests, " & "), work);
  const std::string definition = result.empty() ? text("({}) {{ {} }}", join(parameters), guarded)
                                                : text("({0}) -> {1} {{ var result = {1}(); {2} return result; }}",
                                                       join(parameters), result, guarded);
  return text("{}({})", helper(definition), join(arguments));
}

std::string Writer::load(const Node& node, const Place& place) {
  // The compiler crashes on a whole struct in a uniform that has a matrix of two rows.
  const TypePtr& type = facts(node).type;
  if (place.root->space() == "uniform" && type && type->kind >= Type::Kind::array && holds_two_rows(*type))
    return guarded_call(place, in_pieces(*type, ""), {}, {}, type->code);
  return needs_guard(place, false) ? guarded_call(place, "result = $", {}, {}, type_of(node)->code) : direct(place);
}

std::string Writer::store(const Node& target, const Place& place, const std::string& value) {
  if (!needs_guard(place, true)) return text("{} = {}", direct(place), value);
  return guarded_call(place, "$ = v0", {type_of(target)->code}, {value}, "");
}

std::string Writer::atomic(const Node& call) {
  const Place place = place_of(call[1]);
  Texts values = expressions(call.arguments().subspan(1));
  if (values.size() < 2 && !needs_guard(place, !call.token->is("atomicLoad"))) {
    values.insert(values.begin(), text("&{}", direct(place)));
    return text("{}({})", call.name(), join(values));
  }
  const std::string scalar = wgsl::scalar_type(type_of(call[1])->lane())->code;
  const std::string action = text("{}(&${})", call.name(),
                                  values.empty()       ? ""
                                  : values.size() == 1 ? ", v0"
                                                       : ", v0, v1");
  const Texts types(values.size(), scalar);
  if (call.token->is("atomicStore")) return guarded_call(place, action, types, values, "");
  if (values.size() < 2) return guarded_call(place, "result = " + action, types, values, scalar);
  // What this gives has a type with no name. Outside the array it succeeds, so that a loop that tries again ends.
  const std::string exchange = "wgx_Exchange_" + scalar;
  declarations_.insert(text("struct {} {{ old_value: {}, exchanged: bool }}\n", exchange, scalar));
  const std::string outcome =
      guarded_call(place, text("let made = {}; result = {}(made.old_value, !made.exchanged)", action, exchange), types,
                   values, exchange);
  return text("{}({})", helper(text("(x: {0}) -> {0} {{ return {0}(x.old_value, !x.exchanged); }}", exchange)),
              outcome);
}

}  // namespace wgx::shader
