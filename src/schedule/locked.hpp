// What graph.hpp's functions share.
#pragma once

#include "core/stop.hpp"
#include "schedule/flatten.hpp"

namespace wgx::schedule {

// Runs `work` under the device's mutex. Afterwards, without it, waits if the device has fallen far behind.
template <class Work>
void with_device(backend::Backend& backend, Work work) {
  check_stop();
  {
    const std::scoped_lock lock(backend.mutex);
    backend.require_open();
    work();
  }
  backend.throttle();
}

// schedule::compute, for a caller that holds the mutex.
void compute_locked(Node& node);

// Flattens `root`, after computing whatever stands in the way. That may turn `root` itself into data.
// The result is good until this thread's next call.
Flattener& flattened(Node& root, Flattener::Use use, std::size_t other_buffers = 2);

}  // namespace wgx::schedule
