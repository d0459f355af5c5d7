#include "cpu/blas.hpp"

#include <algorithm>
#include <vector>

#include "core/fail.hpp"
#include "platform/machine.hpp"

extern "C" {
int openblas_get_num_threads();
void openblas_set_num_threads(int count);
// Only on Linux does it export these.
void* blas_memory_alloc(int position);
void blas_memory_free(void* area);
extern int blas_cpu_number;
extern int blas_num_threads;
extern int blas_server_avail;

#ifdef WGX_OWN_BLAS
// All that its LAPACK needs of Fortran's runtime: `a // b`, padded with blanks.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
void _gfortran_concat_string(std::size_t size, char* out, std::size_t a_size, const char* a, std::size_t b_size,
                             const char* b) {
  for (std::size_t i = 0; i < size; ++i) out[i] = i < a_size ? a[i] : i - a_size < b_size ? b[i - a_size] : ' ';
}
#endif
}

namespace wgx::cpu {
namespace {

// It has a fixed number of work areas, one for each caller.
constexpr int most_callers = 48;

std::mutex mutex;

#ifdef WGX_OWN_BLAS
// As it loads, it would start a thread with an area for each core. This comes first, and tells it that it has done so.
[[gnu::constructor(101)]] void start_no_threads() { blas_cpu_number = blas_num_threads = blas_server_avail = 1; }
#endif

// It ends the process if it cannot map an area, and keeps each one that it has mapped. So they are mapped here, each
// just after there was room for it.
int reserve_areas(int wanted) {
#ifndef __linux__
  return wanted;
#else
  static int areas = 0;
  // The largest that it takes on any processor, and a margin.
  constexpr std::size_t area_bytes = std::size_t{144} << 20;
  if (wanted <= areas) return wanted;
  std::vector<std::unique_ptr<void, void (*)(void*)> > held;
  held.reserve(wanted);
  while (std::ssize(held) < wanted && (std::ssize(held) < areas || platform::allocate_zeros(area_bytes) != nullptr))
    held.emplace_back(blas_memory_alloc(0), blas_memory_free);
  areas = static_cast<int>(held.size());
  if (areas == 0) fail<OutOfMemoryError>("matmul", "the host has no room for a work area of {} bytes", area_bytes);
  return areas;
#endif
}

}  // namespace

// Its own threads spin for a long time after each call, and would take the cores from ours. An installed OpenBLAS may
// be the program's too.
BlasLease::BlasLease(int wanted)
    : lock_(mutex), callers_(reserve_areas(std::min(wanted, most_callers))), own_threads_(openblas_get_num_threads()) {
  if (own_threads_ > 1) openblas_set_num_threads(1);
}

BlasLease::~BlasLease() {
  if (own_threads_ > 1) openblas_set_num_threads(own_threads_);
}

}  // namespace wgx::cpu
