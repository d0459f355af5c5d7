#include "gpu/runtime/fork.hpp"

#include <mutex>

#include "core/fail.hpp"
#include "platform/fork.hpp"

namespace wgx::webgpu {

void watch_for_fork() {
  static std::once_flag once;
  std::call_once(once, [] { platform::on_fork({.in_child = [] { is_forked = true; }}); });
  platform::skip_exit_handlers_if(is_forked);
}

void refuse_after_fork() {
  if (!is_forked) return;
  fail<DeviceLostError>("device",
                        "this process was forked after wgx had loaded a GPU driver, which cannot be used here; "
                        "start processes with spawn or forkserver, or use the device cpu");
}

}  // namespace wgx::webgpu
