// How the kernels of this folder cut their work up: see gpu/kernels/policy.hpp.
#pragma once

namespace wgx::gpu {

// For sums that are made in workgroup memory, with no sort.
struct ScatterPolicy {
  int fewest_values = 1 << 16;
  // Each window of the target reads all the values.
  int most_windows = 8;
  int threads = 1024;
  int workgroups = 264;
};

}  // namespace wgx::gpu
