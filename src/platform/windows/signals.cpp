#include "platform/signals.hpp"

#include <atomic>
#include <cstdlib>

#include "platform/windows/system.hpp"

namespace wgx::platform {
namespace {

std::atomic<bool> is_interrupted{false};

std::stop_source& source() {
  static auto* const instance = new std::stop_source;
  return *instance;
}

// It has a thread of its own. FALSE ends the process.
BOOL WINAPI on_event(DWORD event) {
  if (is_interrupted.exchange(true)) return FALSE;
  source().request_stop();
  // Once the window is closing, the process lasts only as long as this call.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

std::stop_token catch_interrupts() {
  SetConsoleCtrlHandler(on_event, TRUE);
  return source().get_token();
}

void pass_interrupt_on() {
  if (is_interrupted) std::exit(static_cast<int>(STATUS_CONTROL_C_EXIT));
}

void block_broken_pipe_signal() {}

void prepare_standard_streams() {
  // The console is the shell's too.
  static const UINT code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] { SetConsoleOutputCP(code_page); });
}

// For a status line, it must take escape sequences.
bool stderr_is_terminal() {
  HANDLE handle = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(handle, &mode) != 0 && SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

}  // namespace wgx::platform
