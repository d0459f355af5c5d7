#include "terminal.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>
#include <thread>

namespace cli {
namespace {

constexpr std::string_view wipe = "\r\033[K";
constexpr std::chrono::milliseconds between_updates(200);

std::atomic<int> caught{0};

void end_by(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
  std::raise(signal);
}

}  // namespace

std::stop_token catch_interrupts() {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : {SIGINT, SIGTERM}) {
    // A shell's background job ignores Ctrl-C, and must go on doing so.
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) sigaddset(&set, signal);
  }
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  const std::stop_source source;
  // A handler may not stop a token, so a thread waits instead.
  std::thread([set, source = source]() mutable {
    for (int signal = 0; sigwait(&set, &signal) == 0;) {
      if (caught.exchange(signal) != 0) end_by(signal);
      source.request_stop();
    }
  }).detach();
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

}  // namespace cli
