// Heeding wgx/stop.hpp, without its headers, which are slow to compile.
#pragma once

namespace wgx {

// StopScope::check().
void check_stop();
// The same, and the wait hook. The caller holds no lock.
void check_stop_while_waiting();

}  // namespace wgx
