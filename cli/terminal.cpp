#include "terminal.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <iostream>
#include <thread>

namespace cli {
namespace {

constexpr std::string_view wipe = "\r\033[K";
constexpr std::chrono::milliseconds between_updates(200);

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
  for (const int signal : {SIGINT, SIGTERM}) {
    // A shell's background job ignores Ctrl-C, and must go on doing so.
    if (std::signal(signal, on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  return source.get_token();
}

void pass_interrupt_on() {
  if (caught != 0) end_by(caught);
}

StatusLine::StatusLine() : on_terminal_(isatty(STDERR_FILENO) == 1) {}

StatusLine::~StatusLine() {
  if (shown_) std::cerr << wipe;
}

bool StatusLine::is_due() const { return on_terminal_ && std::chrono::steady_clock::now() - last_ > between_updates; }

void StatusLine::show(std::string_view text) {
  if (!on_terminal_) return;
  std::cerr << wipe << text;
  shown_ = true;
  last_ = std::chrono::steady_clock::now();
}

void StatusLine::keep(std::string_view text) {
  if (on_terminal_) std::cerr << wipe << text << '\n';
  shown_ = false;
}

}  // namespace cli
