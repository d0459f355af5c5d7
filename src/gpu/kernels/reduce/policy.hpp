// How the kernels of this folder cut their work up: see gpu/kernels/policy.hpp.
#pragma once

namespace wgx::gpu {

struct ReducePolicy {
  int threads = 256;
  // Loads in flight for each thread, where the program is cheap.
  int unroll = 4;
  // Long reductions are split until there are about this many workgroups...
  int workgroups = 512;
  // ...but no thread gets fewer quads than this.
  int min_steps = 16;
  // Threads side by side, when neighbouring outputs are neighbours in memory.
  int columns = 32;
};

}  // namespace wgx::gpu
