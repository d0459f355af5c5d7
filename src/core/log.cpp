#include <iostream>

#include "core/fail.hpp"
#include "core/fork_mutex.hpp"

namespace wgx {
namespace {

struct Logger {
  ForkMutex mutex;
  LogCallback callback;
};

// A callback may log in its turn.
thread_local bool holds_logger = false;

void with_logger(const std::function<void(Logger&)>& work) {
  // Never destroyed: tensors in other static objects may outlive it.
  static auto* const logger = new Logger;
  if (holds_logger) return work(*logger);
  const std::scoped_lock lock(logger->mutex);
  const std::unique_ptr<bool, void (*)(bool*)> held(&holds_logger, [](bool* flag) { *flag = false; });
  *held = true;
  work(*logger);
}

}  // namespace

void set_log_callback(LogCallback callback) {
  with_logger([&](Logger& logger) { std::swap(logger.callback, callback); });
}

void log_message(LogLevel level, std::string_view message) {
  with_logger([&](const Logger& logger) {
    if (const LogCallback callback = logger.callback) {
      callback(level, message);
    } else if (level == LogLevel::warning) {
      std::cerr << "wgx: " << message << '\n';
    }
  });
}

}  // namespace wgx
