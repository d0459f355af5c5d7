/// Messages about things that are not errors.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "wgx/detail/api.hpp"

namespace wgx {

enum class LogLevel : std::uint8_t {
  debug,    ///< Which device opened, which kernel compiled.
  info,     ///< Something that a user may want to know, such as a function running in NumPy.
  warning,  ///< Something went wrong, and wgx worked round it.
};

using LogCallback = std::function<void(LogLevel, std::string_view)>;

/// Sends every message to `callback`, which any thread may call and which must not call wgx.
/// An empty callback restores the default: warnings go to stderr.
WGX_API void set_log_callback(LogCallback callback);

}  // namespace wgx
