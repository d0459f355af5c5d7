#include "terminal.hpp"

#include <iostream>

#include "platform/signals.hpp"

namespace cli {
namespace {

constexpr std::string_view blank_line = "\r\033[K";
constexpr std::chrono::milliseconds between_updates(200);

}  // namespace

StatusLine::StatusLine() : on_terminal_(wgx::platform::stderr_is_terminal()) {}

StatusLine::~StatusLine() { wipe(); }

void StatusLine::wipe() {
  if (shown_) std::cerr << blank_line;
  shown_ = false;
}

bool StatusLine::is_due() const { return on_terminal_ && std::chrono::steady_clock::now() - last_ > between_updates; }

void StatusLine::show(std::string_view text) {
  if (!on_terminal_) return;
  std::cerr << blank_line << text;
  shown_ = true;
  last_ = std::chrono::steady_clock::now();
}

void StatusLine::keep(std::string_view text) {
  if (on_terminal_) std::cerr << blank_line << text << '\n';
  shown_ = false;
}

}  // namespace cli
