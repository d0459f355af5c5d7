// A lock that another thread holds during a fork would never open in the child.
#pragma once

#include <mutex>

namespace wgx {

// One that a fork waits for. It costs no more than a plain one to lock.
class ForkMutex : public std::mutex {
 public:
  ForkMutex();
  ForkMutex(const ForkMutex&) = delete;
  ForkMutex& operator=(const ForkMutex&) = delete;
  ~ForkMutex();

  // Takes all that there are or none, so their order does not matter. No other is made until unlock_all().
  static bool try_lock_all();
  static void unlock_all();
};

}  // namespace wgx
