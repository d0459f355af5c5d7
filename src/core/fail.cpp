#include "core/fail.hpp"

#include <fmt/format.h>

#include <iostream>
#include <mutex>

namespace wgx {
namespace {

struct Logger {
  std::recursive_mutex mutex;  // A callback may log in its turn.
  LogCallback callback;
};

Logger& logger() {
  // Never destroyed: tensors in other static objects may outlive it.
  static auto* const instance = new Logger;
  return *instance;
}

}  // namespace

std::string format_text(fmt::string_view format, fmt::format_args arguments) { return fmt::vformat(format, arguments); }

void set_log_callback(LogCallback callback) {
  const std::scoped_lock lock(logger().mutex);
  logger().callback = std::move(callback);
}

void log_message(LogLevel level, std::string_view message) {
  const std::scoped_lock lock(logger().mutex);
  if (const LogCallback callback = logger().callback) {
    callback(level, message);
  } else if (level == LogLevel::warning) {
    std::cerr << "wgx: " << message << '\n';
  }
}

}  // namespace wgx
