// Keeps the child of a fork away from the driver, whose threads are gone there and whose objects are the parent's.
#pragma once

namespace wgx::webgpu {

// Set in the child of a fork that came after a driver was loaded.
inline bool is_forked = false;

// Call it after each step that may start more of a driver. A driver's exit handlers wait for its threads, so a child's
// exit stops short of the handlers that have been registered by now.
void watch_for_fork();

// Raises DeviceLostError if is_forked.
void refuse_after_fork();

}  // namespace wgx::webgpu
