// How the kernels of this folder cut their work up: see gpu/kernels/policy.hpp.
#pragma once

namespace wgx::gpu {

struct ScanPolicy {
  // Along rows. There are 32 or more.
  int threads = 256;
  // For each thread, if workgroup memory has room.
  int quads = 16;
  // Whether workgroups take their tiles from a counter, for a device that starts them out of order.
  bool counts_tiles = false;
  // How often a workgroup looks again for a total before it works it out itself.
  int patience = 64;
  // For tests: this many tiles never publish their totals, as if their workgroups had stalled.
  int silent_tiles = 0;

  // Down columns.
  int column_threads = 256;
  // For each thread, at a step.
  int rows = 8;
  // The same for under 8 columns, where neighbouring threads are this many rows apart in memory.
  int narrow_rows = 2;
  // The same for tall inputs: those with this many elements or more, in so few columns that they are split.
  int tall_rows = 4;
  int tall_elements = 1 << 23;
  // Threads side by side where rows are not aligned for vectors.
  int unaligned_gap = 16;
  // Threads share columns until there are about this many workgroups. With a quarter of it, columns are split.
  int workgroups = 512;
};

}  // namespace wgx::gpu
