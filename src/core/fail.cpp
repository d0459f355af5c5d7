#include "core/fail.hpp"

#include <fmt/format.h>

namespace wgx {

std::string format_text(fmt::string_view format, fmt::format_args arguments) { return fmt::vformat(format, arguments); }

}  // namespace wgx
