// One pool of threads, for the CPU back end and for large copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace wgx {

// The processors that this process may use, or OMP_NUM_THREADS, which OpenBLAS follows too.
int thread_count();

// Calls task(0) to task(count - 1), on the calling thread and up to `threads` - 1 others, and waits for them.
// While the pool is busy, a second caller runs its tasks alone. The first exception is passed on.
void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task, int threads = thread_count());

// memcpy, on several threads if it is large.
void parallel_copy(void* destination, const void* source, std::size_t bytes);

}  // namespace wgx
