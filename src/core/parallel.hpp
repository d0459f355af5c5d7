// One pool of threads, for the CPU back end and for large copies.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "core/numbers.hpp"

namespace wgx {

// The processors that this process may use, or OMP_NUM_THREADS.
int thread_count();

// Calls task(0) to task(count - 1), on the calling thread and up to `threads` - 1 others, and waits for them.
// Callers at the same time share the threads, and a task that calls this runs alone. The first exception is passed on.
// The calling thread runs `meanwhile`, if there is one, before it joins the others.
void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task, int threads = thread_count(),
                  const std::function<void()>& meanwhile = {});

// Calls task(first, end) in parallel, for ranges of `size` that cover 0 to `count`.
template <class Task>
void parallel_ranges(std::int64_t count, std::int64_t size, Task task) {
  parallel_for(ceil_div(count, size), [&](std::int64_t i) { task(i * size, std::min(count, (i + 1) * size)); });
}

}  // namespace wgx
