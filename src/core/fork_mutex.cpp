#include "core/fork_mutex.hpp"

#include <algorithm>
#include <set>

namespace wgx {
namespace {

struct All {
  std::mutex mutex;
  std::set<ForkMutex*> members;
};

All& all() {
  static auto* const instance = new All;  // Never destroyed: static objects have such mutexes too.
  return *instance;
}

}  // namespace

ForkMutex::ForkMutex() {
  const std::scoped_lock lock(all().mutex);
  all().members.insert(this);
}

ForkMutex::~ForkMutex() {
  const std::scoped_lock lock(all().mutex);
  all().members.erase(this);
}

bool ForkMutex::try_lock_all() {
  all().mutex.lock();
  const auto busy = std::ranges::find_if_not(all().members, &ForkMutex::try_lock);
  if (busy == all().members.end()) return true;
  std::for_each(all().members.begin(), busy, [](ForkMutex* each) { each->unlock(); });
  all().mutex.unlock();
  return false;
}

void ForkMutex::unlock_all() {
  for (ForkMutex* each : all().members) each->unlock();
  all().mutex.unlock();
}

}  // namespace wgx
