// Apart from the other helpers, since this header is slow to compile.
#include <nlohmann/json.hpp>

#include "core/strings.hpp"

namespace wgx {

std::string json_string(std::string_view raw) {
  return nlohmann::json(raw).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace wgx
