// Reading a large JSON object of flat objects, one at a time. A tree of all of it could take thirty times its size, and
// the library's trees end the process if memory is short as they are freed.
#pragma once

#include <nlohmann/json.hpp>

#include "io/formats.hpp"

namespace wgx::io {

using Json = nlohmann::json;

// The limit that safetensors sets for its header.
inline constexpr std::uint64_t max_json_bytes = 100'000'000;

struct JsonField {
  bool is_list = false;
  // Its value, or those of its list. Anything deeper is null.
  std::vector<Json> values{};

  // Null unless it is one string.
  [[nodiscard]] const std::string* text() const { return is_list ? nullptr : values[0].get_ptr<const std::string*>(); }
};

// Empty for what is no object.
using JsonItem = std::map<std::string, JsonField>;

// Calls visit(key, item) for each item. `what` names the text in errors.
void for_each_item(std::string_view json, std::string_view what,
                   const std::function<void(const std::string&, const JsonItem&)>& visit);

}  // namespace wgx::io
