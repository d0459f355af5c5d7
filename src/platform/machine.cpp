#include "platform/machine.hpp"

#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <climits>
#include <cmath>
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

std::optional<int> processor_quota(const std::filesystem::path& root) {
  double least = INT_MAX;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is ID:CONTROLLERS:PATH. Version 2 names no controller.
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    // Any group above may have a quota, and in a container the top one is its own.
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      const std::filesystem::path folder = root / "sys/fs/cgroup" / controllers / group;
      double quota = 0;
      double period = 0;
      std::ifstream(folder / "cpu.max") >> quota >> period;
      std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
      if (quota > 0 && period > 0) least = std::min(least, std::ceil(quota / period));
      if (group.empty()) break;
    }
  }
  return least < INT_MAX ? std::optional(static_cast<int>(least)) : std::nullopt;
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
