#include "platform/signals.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <thread>

namespace wgx::platform {
namespace {

std::atomic<int> caught{0};
std::array<int, 2> alarm_pipe{-1, -1};

void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// A handler may not stop a token, so it wakes a thread that does.
void on_signal(int signal) {
  const int before = errno;
  if (caught.exchange(signal) != 0 || write(alarm_pipe[1], "!", 1) != 1) end_by(signal);
  errno = before;
}

}  // namespace

std::stop_token catch_interrupts() {
  if (pipe(alarm_pipe.data()) != 0) return {};
  const std::stop_source source;
  std::thread([source = source]() mutable {
    if (char byte = 0; read(alarm_pipe[0], &byte, 1) == 1) source.request_stop();
  }).detach();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // A shell's background job ignores Ctrl-C, and must go on doing so.
    if (std::signal(signal, on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // A write past the limit on a file's size then fails as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  return source.get_token();
}

void pass_interrupt_on() {
  if (caught != 0) end_by(caught);
}

void block_broken_pipe_signal() {
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
}

// The next file to be opened would take a closed stream's number, and get our messages. Using it still fails.
void prepare_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

bool stderr_is_terminal() { return isatty(STDERR_FILENO) == 1; }

}  // namespace wgx::platform
