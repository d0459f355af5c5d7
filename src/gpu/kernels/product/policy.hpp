// How the kernels of this folder cut their work up: see gpu/kernels/policy.hpp.
#pragma once

#include <cstdint>
#include <vector>

namespace wgx::gpu {

// Of a matmul or a convolution.
struct Tile {
  int m, n, k;
  // Each thread makes 4 quads_m by 4 quads_n outputs.
  int quads_m, quads_n;
  // How many elements one load takes along k, where that is the dense axis: 1, 2 or 4.
  int load_width;
  // Teams of threads that share out k.
  int slices = 1;

  [[nodiscard]] int threads() const { return m * n / (16 * quads_m * quads_n) * slices; }
  // Of workgroup memory, with the widest padding.
  [[nodiscard]] int most_bytes() const { return k * (m + n + 16) * 4; }
};

// What tiles are chosen by. Times are in cycles, and the two costs of loading are beside a product's own.
struct TileCosts {
  int cores = 132;
  double latency = 900;      // Of one step's loads.
  double per_read = 0.45;    // From workgroup memory.
  double per_load = 6;       // From the device's memory.
  double per_output = 0.25;  // Where a thread has up to 32.
  double alone = 0.7;        // The share of a workgroup's time that it loses with no second one on its core.
  double merge = 6000;       // A second dispatch, where k is split.
};

struct MatmulPolicy {
  std::vector<Tile> tiles{{128, 128, 8, 2, 4, 2},   {64, 128, 16, 2, 2, 2}, {128, 64, 16, 2, 2, 4},
                          {64, 64, 16, 2, 2, 2, 2}, {64, 64, 16, 2, 1, 2},  {128, 32, 16, 2, 1, 2},
                          {16, 128, 16, 1, 1, 2},   {32, 32, 16, 1, 1, 2},  {32, 32, 32, 1, 1, 2, 4},
                          {16, 32, 128, 1, 1, 4, 8}};
  // They have one slice.
  std::vector<Tile> double_tiles{{128, 64, 8, 2, 2, 2}, {64, 64, 8, 2, 1, 2}, {32, 32, 16, 1, 1, 2}};
};

struct ConvPolicy {
  // For kernels that are 3 wide. For others k is scaled. Beside the work of finding a patch's samples, more than
  // 8 by 8 outputs for a thread are slower.
  std::vector<Tile> tiles{{64, 128, 12, 2, 2, 2},   {32, 256, 12, 2, 2, 2},    {64, 64, 24, 2, 1, 2},
                          {32, 128, 12, 2, 1, 2},   {16, 128, 12, 1, 1, 2},    {32, 32, 48, 1, 1, 2, 4},
                          {32, 32, 96, 1, 1, 2, 8}, {16, 32, 192, 1, 1, 4, 16}};
  // With few filters.
  int direct_threads = 128;
  int direct_rows = 4;
  // Threads side by side where rows are not aligned for vectors.
  std::uint32_t unaligned_gap = 16;
  // How many a thread holds at once.
  int most_weights = 50;
  int long_threads = 64;
};

}  // namespace wgx::gpu
