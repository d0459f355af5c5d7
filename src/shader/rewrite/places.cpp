// Reads and writes of memory, with their bounds checked.
#include "core/strings.hpp"
#include "shader/faults.hpp"
#include "shader/rewrite/writer.hpp"

namespace wgx::shader {

using Kind = Node::Kind;

Place Writer::place_of(const Node& node) {
  if (node.kind == Kind::name) {
    if (const auto found = pointers_.find(node.declaration); found != pointers_.end()) return found->second;
    return {node.declaration->kind == Kind::field ? text("(*{})", name_of(*node.declaration))
                                                  : name_of(*node.declaration)};
  }
  Place place = place_of(node[0]);
  if (node.kind == Kind::member) place.append(text(".{}", node.name()));
  if (node.kind != Kind::index) return place;
  if (const auto index = checked_index(node, place.start)) {
    place.indices.push_back(*index);
  } else {
    place.append(text("[{}]", expression(node[1])));
  }
  return place;
}

// Unset for one that the compiler checks. `whole` is only needed for an open array, which no index can come before.
std::optional<Place::Index> Writer::checked_index(const Node& node, const std::string& whole) {
  const Type& array = *type_of(node[0]);
  if (!array.is_open && facts(node[1]).is_const) return {};
  const Type& type = *type_of(node[1]);
  std::string value = expression(node[1]);
  if (itemsize(type.lane()) == 8 && !type.is_abstract) value = text("min(u64({}), 0xffffffff)", value);
  return Place::Index{text("u32({})", value),
                      array.is_open ? text("arrayLength(&{})", whole) : text("{}u", array.count),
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

// A bad index must not reach memory that other threads see, since a spare thread's is no fault.
bool Writer::needs_guard(const Node& node, const Place& place, bool writes) const {
  const std::string_view space = facts(node).root->space();
  return !place.indices.empty() && (space == "storage" || space == "workgroup") &&
         (shader_.checks_bounds || (writes && shader_.threads_cooperate));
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
  reports_ = reports_ || shader_.checks_bounds;
  const std::string guarded =
      text("if ({}) {{ {}; }}", join(tests, " & "), std::string(action).replace(action.find('$'), 1, path));
  const std::string definition = result.empty() ? text("({}) {{ {} }}", join(parameters), guarded)
                                                : text("({0}) -> {1} {{ var result = {1}(); {2} return result; }}",
                                                       join(parameters), result, guarded);
  return text("{}({})", helper(definition), join(arguments));
}

std::string Writer::load(const Node& node, const Place& place) {
  return needs_guard(node, place, false) ? guarded_call(place, "result = $", {}, {}, type_of(node)->code)
                                         : direct(place);
}

std::string Writer::store(const Node& target, const Place& place, const std::string& value) {
  if (!needs_guard(target, place, true)) return text("{} = {}", direct(place), value);
  return guarded_call(place, "$ = v0", {type_of(target)->code}, {value}, "");
}

std::string Writer::atomic(const Node& call) {
  const Place place = place_of(call[1]);
  Texts values = expressions(call.arguments().subspan(1));
  if (!needs_guard(call[1], place, !call.token->is("atomicLoad"))) {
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
  structs_.insert(text("struct {} {{ old_value: {}, exchanged: bool }}\n", exchange, scalar));
  const std::string outcome =
      guarded_call(place, text("let made = {}; result = {}(made.old_value, !made.exchanged)", action, exchange), types,
                   values, exchange);
  return text("{}({})", helper(text("(x: {0}) -> {0} {{ return {0}(x.old_value, !x.exchanged); }}", exchange)),
              outcome);
}

}  // namespace wgx::shader
