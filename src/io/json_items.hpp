// Reading a large JSON object one item at a time, since a tree of all of it could take thirty times its size.
#pragma once

#include <nlohmann/json.hpp>

#include "io/formats.hpp"

namespace wgx::io {

using Json = nlohmann::json;

// The limit that safetensors sets for its header.
inline constexpr std::uint64_t max_json_bytes = 100'000'000;

// Calls visit(key, value) for each item. `what` names the text in errors.
inline void for_each_item(std::string_view json, std::string_view what,
                          const std::function<void(const std::string&, const Json&)>& visit) {
  constexpr int max_depth = 16;
  constexpr int max_values = 1'000'000;
  // The parser looks through a container each time that one inside it ends.
  constexpr int max_containers = 1000;
  using Event = Json::parse_event_t;
  std::string key;
  int values = 0;
  int containers = 0;
  const auto on_event = [&](int depth, Event event, Json& parsed) {
    const bool starts = event == Event::object_start || event == Event::array_start;
    if (depth == 0 && event != Event::object_start && event != Event::object_end)
      refuse("{} is damaged: it is no JSON object", what);
    if (depth > max_depth) refuse("{} is nested more than {} deep", what, max_depth);
    values += event != Event::key ? 1 : 0;
    containers += starts ? 1 : 0;
    if (values > max_values || containers > max_containers)
      refuse<LimitError>("{} has an item with over {} values, or {} lists and objects", what, max_values,
                         max_containers);
    if (depth != 1 || starts) return true;
    if (event == Event::key) {
      key = parsed;
      values = containers = 0;
      return true;
    }
    visit(key, parsed);
    return false;
  };
  if (!Json::parse(json, on_event, false).is_object()) refuse("{} is damaged: it is no JSON object", what);
}

}  // namespace wgx::io
