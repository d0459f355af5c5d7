#include "wgx/stop.hpp"

#include <atomic>
#include <utility>

#include "core/fail.hpp"
#include "core/stop.hpp"

namespace wgx {
namespace {

thread_local const StopScope* innermost = nullptr;
std::atomic<void (*)()> wait_hook{nullptr};

}  // namespace

StopScope::StopScope(std::stop_token stop) : stop_(std::move(stop)), outer_(std::exchange(innermost, this)) {}
StopScope::~StopScope() { innermost = outer_; }

void StopScope::check() {
  for (const StopScope* scope = innermost; scope != nullptr; scope = scope->outer_) {
    if (scope->stop_.stop_requested()) fail<CancelledError>("stop", "the work was cancelled");
  }
}

void detail::set_wait_hook(void (*hook)()) { wait_hook = hook; }

void check_stop() { StopScope::check(); }

void check_stop_while_waiting() {
  check_stop();
  if (const auto hook = wait_hook.load()) hook();
}

}  // namespace wgx
