#include "core/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <system_error>
#include <thread>
#include <tuple>
#include <vector>

#include "core/numbers.hpp"
#include "platform/fork.hpp"
#include "platform/machine.hpp"

namespace wgx {
namespace {

thread_local bool is_in_task = false;

class Workers {
 public:
  void run(std::int64_t count, const std::function<void(std::int64_t)>& task, int helpers,
           const std::function<void()>& meanwhile) {
    Job job{task, count, helpers};
    {
      const std::scoped_lock lock(mutex_);
      grow(helpers);
      jobs_.push_back(&job);
      seats_ += helpers;
    }
    wake_.notify_all();
    job.work(meanwhile);
    {
      const std::scoped_lock lock(mutex_);
      std::erase(jobs_, &job);
      seats_ -= job.seats;
    }
    while (job.helpers > 0) std::this_thread::yield();
    if (job.error) std::rethrow_exception(job.error);
  }

 private:
  struct Job {
    const std::function<void(std::int64_t)>& task;
    std::int64_t count;
    int seats;  // How many more threads may join it.
    std::atomic<std::int64_t> next{0};
    std::atomic<int> helpers{0};
    std::atomic<bool> failed{false};
    std::exception_ptr error{};

    void work(const std::function<void()>& first = {}) {
      is_in_task = true;
      try {
        if (first) first();
        for (std::int64_t i = next++; i < count; i = next++) task(i);
      } catch (...) {
        next = count;
        if (!failed.exchange(true)) error = std::current_exception();
      }
      is_in_task = false;
    }
  };

  void grow(int helpers) {
    try {
      for (; threads_ < helpers; ++threads_) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {
      return;  // The threads that there are do all the work.
    }
  }

  void serve() {
    for (;;) {
      // Jobs come in bursts, and waking a thread takes as long as a small one.
      const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
      while (seats_ == 0 && std::chrono::steady_clock::now() < until) std::this_thread::yield();
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [&] { return seats_ > 0; });
      --seats_;
      const auto claim = [](const Job* job) {
        return std::tuple(job->seats == 0, job->next >= job->count, job->helpers.load());
      };
      Job& job = **std::ranges::min_element(jobs_, {}, claim);
      --job.seats;
      ++job.helpers;
      lock.unlock();
      job.work();
      --job.helpers;
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Job*> jobs_;
  std::atomic<int> seats_{0};  // Of them all.
  int threads_ = 0;
};

int count_threads() {
  int count = platform::count_processors();
  if (const char* value = std::getenv("OMP_NUM_THREADS")) {
    const long asked = std::strtol(value, nullptr, 10);
    if (asked > 0 && asked < count) count = static_cast<int>(asked);
  }
  return count;
}

}  // namespace

int thread_count() {
  static const int count = count_threads();
  return count;
}

void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task, int threads,
                  const std::function<void()>& meanwhile) {
  // Never destroyed: its threads sleep until the process ends.
  static Workers* pool = [] {
    platform::on_fork({.in_child = [] { pool = new Workers; }});  // A child has none of the threads.
    return new Workers;
  }();
  const auto helpers = static_cast<int>(std::min<std::int64_t>(std::min(threads, thread_count()), count)) - 1;
  if (helpers > 0 && !is_in_task) return pool->run(count, task, helpers, meanwhile);
  if (meanwhile) meanwhile();
  for (std::int64_t i = 0; i < count; ++i) task(i);
}

}  // namespace wgx
