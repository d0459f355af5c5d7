#include "device/journal.hpp"

#include <chrono>

namespace wgx {
namespace {

constexpr std::size_t most_names = 1000;
constexpr std::size_t most_failures = 100;

}  // namespace

CallRecord& Journal::record(std::string_view name) {
  if (const auto found = calls_.find(name); found != calls_.end()) return found->second;
  const std::string kept(calls_.size() < most_names ? name : "(others)");
  return calls_.try_emplace(kept, CallRecord{kept}).first->second;
}

void Journal::add_call(std::string_view name, double seconds) {
  const std::scoped_lock lock(mutex_);
  CallRecord& total = record(name);
  ++total.calls;
  total.seconds += seconds;
}

void Journal::add_failure(std::string_view name, std::string_view message, bool fell_back) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  const std::scoped_lock lock(mutex_);
  ++(fell_back ? record(name).fallbacks : record(name).failures);
  fallbacks_ += fell_back ? 1 : 0;
  if (failures_.size() == most_failures) failures_.pop_front();
  failures_.push_back({std::string(name), std::string(message), now.count(), fell_back});
}

void Journal::clear() {
  const std::scoped_lock lock(mutex_);
  calls_.clear();
  failures_.clear();
  fallbacks_ = 0;
}

std::uint64_t Journal::fallbacks() {
  const std::scoped_lock lock(mutex_);
  return fallbacks_;
}

void Journal::report(Inspection& inspection) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, total] : calls_) inspection.calls.push_back(total);
  inspection.failures.assign(failures_.begin(), failures_.end());
}

}  // namespace wgx
