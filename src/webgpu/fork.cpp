#include "webgpu/fork.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "core/fail.hpp"

namespace wgx::webgpu {
namespace {

[[maybe_unused]] void leave_if_forked(int status, void* /*unused*/) {
  if (!is_forked) return;
  std::cout.flush();
  std::clog.flush();
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace

void watch_for_fork() {
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
#ifdef __GLIBC__
  on_exit(leave_if_forked, nullptr);
#endif
}

void refuse_after_fork() {
  if (!is_forked) return;
  fail<DeviceLostError>("device",
                        "this process was forked after wgx had loaded a GPU driver, which cannot be used here; "
                        "start processes with spawn or forkserver, or use the device cpu");
}

}  // namespace wgx::webgpu
