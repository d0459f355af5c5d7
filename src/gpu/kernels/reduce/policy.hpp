// How the kernels of this folder cut their work up: see gpu/kernels/policy.hpp.
#pragma once

namespace wgx::gpu {

struct ReducePolicy {
  int threads = 256;
  // Loads in flight for each thread, where the program is cheap.
  int unroll = 4;
  // Long reductions are split until there are about this many workgroups...
  int workgroups = 512;
  // ...but only where a thread would get more quads than this.
  int min_steps = 16;
  // Threads side by side, when neighbouring outputs are neighbours in memory.
  int columns = 32;
  // Where the workgroups of a split reduction hand over their parts. Those that need more take a second dispatch.
  int meeting_words = 1 << 18;
  // The most outputs for which they do so, when neighbouring outputs are neighbours in memory.
  int meeting_columns = 1024;
};

}  // namespace wgx::gpu
