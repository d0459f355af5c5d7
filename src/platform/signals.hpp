// Signals and the standard streams.
#pragma once

#include <stop_token>

namespace wgx::platform {

// From now on a write of this thread to a pipe that nothing reads fails, and does not end the process.
void block_broken_pipe_signal();

// These change the whole process, so they are for the tool and not for the library.

// From now on SIGINT and SIGTERM stop the token, and a second one ends the process.
std::stop_token catch_interrupts();
// Ends the process as that signal would have, if one came. Shells leave a loop only for such an end.
void pass_interrupt_on();

// Otherwise the next file to be opened takes a closed stream's number, and gets our messages. Using it still fails.
void hold_closed_standard_streams();

bool stderr_is_terminal();

}  // namespace wgx::platform
