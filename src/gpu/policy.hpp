// How kernels cut their work up, apart from what they compute. These values were the fastest on an NVIDIA H100.
// Counts of threads and sizes of tiles are powers of two, and a matmul tile has at least 4 by 8 threads.
#pragma once

#include <cstdint>
#include <vector>

namespace wgx::gpu {

struct MapPolicy {
  int threads = 256;
  // Quads for each thread, where the program is cheap.
  int quads = 1;
  // The side of the tiles that transposed operands go through.
  int tile = 32;
  // The same where rows start inside a cache sector, so that each row of a tile touches one more.
  int unaligned_tile = 64;
};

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

struct MatmulTile {
  int m, n, k;
  // Each thread makes 4 quads_m by 4 quads_n outputs.
  int quads_m, quads_n;
  // How many elements one load takes along k, where that is the dense axis: 1, 2 or 4.
  int load_width;
  // 2 lets a tile be stored while the last is being read, which saves a barrier.
  int buffers = 1;

  [[nodiscard]] int threads() const { return m * n / (16 * quads_m * quads_n); }
};

struct MatmulPolicy {
  // The largest first.
  std::vector<MatmulTile> tiles{{128, 128, 8, 4, 2, 2, 2}, {128, 128, 8, 4, 2, 2}, {64, 64, 16, 2, 1, 2},
                                {128, 32, 16, 2, 1, 2},    {16, 128, 16, 1, 1, 2}, {32, 32, 16, 1, 1, 2}};
  // With fewer workgroups than this, a smaller tile is taken, and then k is split.
  int workgroups = 128;
};

struct Policy {
  MapPolicy map;
  ReducePolicy reduce;
  MatmulPolicy matmul;
};

// Up to this cost a program is unrolled. Beyond it, the arithmetic hides the loads and only the compile would grow.
inline constexpr int cheap_program = 12;

}  // namespace wgx::gpu
