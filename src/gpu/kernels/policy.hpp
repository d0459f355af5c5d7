// How kernels cut their work up, apart from what they compute. These values were the fastest on an NVIDIA H100 or H200.
// Counts of threads and sizes of tiles are powers of two, and a team in a tile has at least 4 by 8 threads.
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

// Of a matmul or a convolution.
struct Tile {
  int m, n, k;
  // Each thread makes 4 quads_m by 4 quads_n outputs.
  int quads_m, quads_n;
  // How many elements one load takes along k, where that is the dense axis: 1, 2 or 4.
  int load_width;
  // 2 lets a tile be stored while the last is being read, which saves a barrier.
  int buffers = 1;
  // Teams of threads that share out k.
  int slices = 1;

  [[nodiscard]] int threads() const { return m * n / (16 * quads_m * quads_n) * slices; }
};

// What tiles are chosen by. Times are in cycles, and the two costs of loading are beside a product's own.
struct TileCosts {
  int cores = 132;
  double latency = 900;    // Of one step's loads.
  double per_read = 0.45;  // From workgroup memory.
  double per_load = 6;     // From the device's memory.
  double per_output = 0.25;
  double alone = 0.7;   // The share of a workgroup's time that it loses with no second one on its core.
  double merge = 6000;  // A second dispatch, where k is split.
};

struct MatmulPolicy {
  std::vector<Tile> tiles{{128, 128, 8, 4, 2, 2, 2}, {128, 128, 8, 4, 2, 2},     {128, 64, 16, 2, 2, 4},
                          {64, 64, 16, 2, 1, 2},     {128, 32, 16, 2, 1, 2},     {16, 128, 16, 1, 1, 2},
                          {32, 32, 16, 1, 1, 2},     {32, 32, 32, 1, 1, 2, 1, 4}};
};

struct ConvPolicy {
  // For kernels that are 3 wide. Others take two thirds of k. Beside the work of finding a patch's samples, more than
  // 8 by 8 outputs for a thread were slower.
  std::vector<Tile> tiles{{64, 128, 12, 2, 2, 2},      {32, 256, 12, 2, 2, 2},       {64, 64, 24, 2, 1, 2},
                          {32, 128, 12, 2, 1, 2},      {16, 128, 12, 1, 1, 2},       {32, 32, 48, 1, 1, 2, 1, 4},
                          {32, 32, 96, 1, 1, 2, 1, 8}, {16, 32, 192, 1, 1, 4, 1, 16}};
  // With few filters.
  int direct_threads = 128;
  int direct_rows = 4;
  // Threads side by side where rows are not aligned for vectors.
  std::uint32_t unaligned_gap = 16;
  // How many a thread holds at once.
  int most_weights = 50;
  int long_threads = 64;
};

struct NormalizePolicy {
  int threads = 256;
  // For each thread, unless a row is too long for that.
  int quads = 4;
};

struct ScanPolicy {
  // Along rows.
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
  // Threads side by side where rows are not aligned for vectors.
  int unaligned_gap = 16;
  // Threads share columns until there are about this many workgroups. With a quarter of it, columns are split.
  int workgroups = 512;
};

struct SelectPolicy {
  int threads = 256;
  // For each thread, if workgroup memory has room.
  int quads = 4;
};

struct CountPolicy {
  int threads = 256;
  // Loads in flight for each thread, where the program is cheap.
  int unroll = 2;
  int workgroups = 1024;
  // Of workgroup memory, for copies of a few bins.
  int private_words = 1024;
};

struct GatherPolicy {
  int threads = 256;
  // For each thread, where the program is cheap.
  int quads = 2;
};

struct SortPolicy {
  // Of a tile, if workgroup memory has room.
  int threads = 256;
  int items = 16;
  // A radix pass has about this many.
  int workgroups = 1024;
  // Rows up to this length are sorted by counting.
  int longest_tiny = 32;
};

struct Policy {
  MapPolicy map;
  ReducePolicy reduce;
  MatmulPolicy matmul;
  ConvPolicy conv;
  TileCosts tile_costs;
  // The most outputs of a tile that is chosen, for a device with few registers.
  int largest_tile = 16384;
  // Whether each quad of a tile has its own copy of a cheap tail.
  bool unrolls_tails = true;
  NormalizePolicy normalize;
  ScanPolicy scan;
  SelectPolicy select;
  CountPolicy count;
  GatherPolicy gather;
  SortPolicy sort;

  // A software adapter takes seconds to compile long unrolled kernels, and gains nothing from them.
  static Policy for_software() {
    Policy policy;
    policy.scan.quads = policy.select.quads = policy.scan.rows = policy.scan.narrow_rows = 2;
    policy.scan.threads = policy.select.threads = 64;
    policy.scan.counts_tiles = true;
    policy.count.unroll = 1;
    policy.sort.items = 4;
    policy.conv.direct_rows = 2;
    policy.conv.most_weights = 18;
    policy.matmul.tiles = {{64, 64, 8, 2, 1, 2}, {32, 32, 8, 1, 1, 2}};
    policy.conv.tiles = {{32, 64, 12, 1, 1, 2}};
    policy.unrolls_tails = false;
    return policy;
  }
};

// Up to this cost a program is unrolled. Beyond it, the arithmetic hides the loads and only the compile would grow.
inline constexpr int cheap_program = 12;

}  // namespace wgx::gpu
