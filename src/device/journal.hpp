// What a device remembers of the calls that ran on it.
#pragma once

#include <deque>
#include <map>

#include "core/fork_mutex.hpp"
#include "wgx/inspect.hpp"

namespace wgx {

// Any thread may call anything.
class Journal {
 public:
  void add_call(std::string_view name, double seconds);
  void add_failure(std::string_view name, std::string_view message, bool fell_back);
  void clear();

  [[nodiscard]] std::uint64_t fallbacks();
  void report(Inspection& inspection);

 private:
  CallRecord& record(std::string_view name);

  ForkMutex mutex_;
  std::map<std::string, CallRecord, std::less<>> calls_;
  std::deque<Failure> failures_;
  std::uint64_t fallbacks_ = 0;
};

}  // namespace wgx
