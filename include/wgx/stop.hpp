/// Cancelling work.
#pragma once

#include <stop_token>

#include "wgx/detail/api.hpp"

namespace wgx {

/// While it lives, a stop request makes this thread's calls raise CancelledError: they queue nothing more, and give
/// up waiting. Work that was queued before still runs. Calls that take a std::stop_token use one of these.
class WGX_API StopScope {
 public:
  explicit StopScope(std::stop_token stop);
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;
  ~StopScope();

  /// Raises CancelledError if any scope of this thread has been stopped.
  static void check();

 private:
  std::stop_token stop_;
  const StopScope* outer_;
};

namespace detail {
/// Every thread calls `hook` now and then while it waits for a device, with no lock held. It may throw.
WGX_API void set_wait_hook(void (*hook)());
}  // namespace detail

}  // namespace wgx
