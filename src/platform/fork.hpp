// Living through a fork.
#pragma once

namespace wgx::platform {

struct ForkHandlers {
  void (*before)() = nullptr;
  void (*in_parent)() = nullptr;
  void (*in_child)() = nullptr;
};
void on_fork(const ForkHandlers& handlers);

// If the flag is set by then, exit() flushes the standard streams and skips the handlers that have been registered so
// far. It needs glibc, and does nothing elsewhere.
void skip_exit_handlers_if(const bool& flag);

}  // namespace wgx::platform
