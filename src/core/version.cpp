#include "wgx/version.hpp"

namespace wgx {

std::string_view version() { return WGX_VERSION; }

}  // namespace wgx
