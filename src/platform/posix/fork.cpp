#include "platform/fork.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

namespace wgx::platform {

void on_fork(const ForkHandlers& handlers) { pthread_atfork(handlers.before, handlers.in_parent, handlers.in_child); }

void skip_exit_handlers_if([[maybe_unused]] const bool& flag) {
#ifdef __GLIBC__
  const auto leave = [](int status, void* is_set) {
    if (!*static_cast<const bool*>(is_set)) return;
    std::cout.flush();
    std::clog.flush();
    std::fflush(nullptr);
    _exit(status);
  };
  on_exit(leave, const_cast<bool*>(&flag));
#endif
}

}  // namespace wgx::platform
