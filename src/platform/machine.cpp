#include "platform/machine.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <fstream>

namespace wgx::platform {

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

}  // namespace wgx::platform
