#include "core/parallel.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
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

class Pool {
 public:
  void run(std::int64_t count, const std::function<void(std::int64_t)>& task, int helpers) {
    Job job{task, count, helpers};
    {
      const std::scoped_lock lock(mutex_);
      grow(helpers);
      jobs_.push_back(&job);
      seats_ += helpers;
    }
    wake_.notify_all();
    job.work();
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

    void work() {
      is_in_task = true;
      try {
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

// Writes round the caches, as memcpy itself would if it were given the whole of a large copy and not a piece.
void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = 0;
#ifdef __SSE2__
  constexpr std::size_t line = 64;
  done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line);
  std::memcpy(to, from, done);
  // A load waits for an earlier store to the same place in another page, so the loads of several lines go first.
  constexpr std::size_t vectors = 4 * line / sizeof(__m128i);
  for (; done + 4 * line <= bytes; done += 4 * line) {
    __m128i held[vectors];  // NOLINT(*-c-arrays): std::array drops a vector's attributes.
#pragma GCC unroll 16
    for (std::size_t i = 0; i < vectors; ++i)
      held[i] = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done) + i);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < vectors; ++i) _mm_stream_si128(reinterpret_cast<__m128i*>(to + done) + i, held[i]);
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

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

void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task, int threads) {
  // Never destroyed: its threads sleep until the process ends.
  static Pool* pool = [] {
    platform::on_fork({.in_child = [] { pool = new Pool; }});  // A child has none of the threads.
    return new Pool;
  }();
  const auto helpers = static_cast<int>(std::min<std::int64_t>(std::min(threads, thread_count()), count)) - 1;
  if (helpers > 0 && !is_in_task) return pool->run(count, task, helpers);
  for (std::int64_t i = 0; i < count; ++i) task(i);
}

void parallel_copy(void* destination, const void* source, std::size_t bytes, std::optional<Caches> caches) {
  constexpr std::size_t piece = std::size_t{512} << 10;
  constexpr int enough_to_fill_the_bus = 16;
  if (bytes <= piece) {
    if (bytes > 0) std::memcpy(destination, source, bytes);
    return;
  }
  const auto copy = [&](std::int64_t i) {
    const std::size_t at = static_cast<std::size_t>(i) * piece;
    auto* to = static_cast<std::byte*>(destination) + at;
    const auto* from = static_cast<const std::byte*>(source) + at;
    if (caches.value_or(caches_for(bytes)) == Caches::bypass)
      return copy_past_caches(to, from, std::min(piece, bytes - at));
    std::memcpy(to, from, std::min(piece, bytes - at));
  };
  parallel_for(static_cast<std::int64_t>(ceil_div(bytes, piece)), copy, enough_to_fill_the_bus);
}

}  // namespace wgx
