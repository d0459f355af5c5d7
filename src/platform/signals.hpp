// Signals and the standard streams.
#pragma once

#include <stop_token>

namespace wgx::platform {

// From now on a write of this thread to a pipe that nothing reads fails, and does not end the process.
void block_broken_pipe_signal();

// These change the whole process, so they are for the tool and not for the library.

// From now on Ctrl-C and a request to end stop the token, and a second one ends the process.
std::stop_token catch_interrupts();
// Ends the process as that signal would have, if one came. Shells leave a loop only for such an end.
void pass_interrupt_on();

// Called first. Afterwards a terminal shows UTF-8, and no file takes the place of a stream that is closed.
void prepare_standard_streams();

bool stderr_is_terminal();

}  // namespace wgx::platform
