#include "platform/machine.hpp"

#include <sched.h>
#include <sys/mman.h>

#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <thread>

namespace wgx::platform {

int count_processors() {
  int count = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) count = CPU_COUNT(&allowed);
#endif
  return std::min(count, processor_quota().value_or(count));
}

std::string processor_name() {
#ifdef __APPLE__
  std::array<char, 256> name{};
  std::size_t room = name.size() - 1;
  if (sysctlbyname("machdep.cpu.brand_string", name.data(), &room, nullptr, 0) == 0) return name.data();
#endif
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

X86Vectors widest_x86_vectors() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    const bool has_all =
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
    return has_all ? X86Vectors::avx512 : X86Vectors::avx2;
  }
#endif
  return X86Vectors::sse2;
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
