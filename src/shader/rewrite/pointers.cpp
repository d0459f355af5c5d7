// Calls of the user's functions with pointers.
#include <algorithm>

#include "core/strings.hpp"
#include "shader/rewrite/writer.hpp"

namespace wgx::shader {

bool Writer::is_shared_pointer(const Node& field) const {
  return facts(field).is_pointer && !unaliased(field.type())[0].token->is_one_of("function private");
}

bool Writer::takes_shared_pointer(const Node& item) const {
  return item.kind == Node::Kind::function &&
         std::ranges::any_of(item.fields(), [&](const Node& field) { return is_shared_pointer(field); });
}

std::string Writer::function_for(const Node& declaration, std::map<const Node*, Place> places) {
  if (places.empty()) return rewritten_name(declaration);
  Texts parameters;
  std::string key = rewritten_name(declaration);
  for (const Node& field : declaration.fields()) {
    if (!places.contains(&field)) {
      parameters.push_back(parameter(field));
      continue;
    }
    Place& place = pointers_[&field] = std::move(places[&field]);
    key += ";" + place.start;
    for (Place::Index& index : place.indices) {
      index.value = text("wgx_given{}", parameters.size());
      parameters.push_back(index.value + ": u32");
      key += text("[{}]{}", index.site, index.after);
    }
  }
  if (!functions_for_.contains(key)) functions_for_.emplace(key, helper(definition(declaration, parameters)));
  return functions_for_[key];
}

// The compiler crashes on a pointer to a part, so the function gets a copy, which is written back.
std::optional<std::string> Writer::call_with_pointers(const Node& call) {
  const Node* function = call[0].declaration;
  const auto is_part = [&](const Node& argument) { return analysis_.points_to_part(argument); };
  if (function == nullptr || !(takes_shared_pointer(*function) || std::ranges::any_of(call.arguments(), is_part)))
    return {};
  Texts parameters;
  Texts arguments;
  Texts passed;
  std::map<const Node*, Place> shared;
  std::string before;
  std::string after;
  // The helper takes its indices as parameters.
  const auto handed_over = [&](Place place) {
    for (Place::Index& index : place.indices) {
      arguments.push_back(std::exchange(index.value, text("i{}", parameters.size())));
      parameters.push_back(index.value + ": u32");
    }
    return place;
  };
  for (std::size_t k = 0; k < call.arguments().size(); ++k) {
    const Node& argument = call[k + 1];
    const Node& type = function->fields()[k].type();
    const std::string own = text("x{}", k);
    if (is_shared_pointer(function->fields()[k])) {
      const Place& place = shared[&function->fields()[k]] = handed_over(place_of(argument));
      for (const Place::Index& index : place.indices) passed.push_back(index.value);
      continue;
    }
    if (!is_part(argument)) {
      parameters.push_back(text("{}: {}", own, expression(type)));
      arguments.push_back(expression(argument));
      passed.push_back(own);
      continue;
    }
    const Node& root = *facts(argument).root;
    const std::string_view space = unaliased(type)[0].name();
    const Place place = place_of(argument);
    const std::string whole = whole_place(root).start;
    parameters.push_back(text("{}: ptr<{}, {}>", own, space, type_of(root)->code));
    arguments.push_back(text("&{}", whole));
    const Place inner = handed_over({text("(*{}){}", own, place.start.substr(whole.size())), place.indices});
    const std::string copy = text("wgx_copy{}", temporaries_++);
    const std::string declaration = text("var<{}> {}: {};\n", space, copy, type_of(argument)->code);
    if (space == "private") declarations_.insert(declaration);
    before += text("{}{} = {};\n", space == "private" ? "" : declaration, copy, direct(inner));
    if (analysis_.written.contains({function, &function->fields()[k]}))
      after += text("{} = {};\n", direct(inner), copy);
    passed.push_back(text("&{}", copy));
  }
  const std::string callee = function_for(*function, std::move(shared));
  nest(call, depths_[function]);
  const TypePtr& result = facts(*function).type;
  return text(
      "{}({})",
      helper(text("({}){} {{\n{}{}{}({});\n{}{}}}", join(parameters), result ? " -> " + result->code : "", before,
                  result ? "let result = " : "", callee, join(passed), after, result ? "return result;\n" : "")),
      join(arguments));
}

}  // namespace wgx::shader
