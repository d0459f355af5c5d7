#include "platform/machine.hpp"

#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <thread>

namespace wgx::platform {

int count_processors() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

void FreeMemory::operator()(std::byte* memory) const { std::free(memory); }

Memory allocate_aligned(std::size_t bytes, std::size_t alignment) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool is_large = bytes >= 2 * huge_page;
  if (is_large) alignment = huge_page;
  Memory memory(
      static_cast<std::byte*>(std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment)));
#ifdef MADV_HUGEPAGE
  if (memory && is_large) madvise(memory.get(), bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

Memory allocate_zeros(std::size_t bytes) { return Memory(static_cast<std::byte*>(std::calloc(bytes, 1))); }

}  // namespace wgx::platform
