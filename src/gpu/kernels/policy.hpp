// How kernels cut their work up, apart from what they compute. These values were the fastest on an NVIDIA H100 or H200.
// Counts of threads and sizes of tiles are powers of two, and a team in a tile has at least 4 by 8 threads.
#pragma once

#include "gpu/kernels/attention/policy.hpp"
#include "gpu/kernels/count/policy.hpp"
#include "gpu/kernels/factor/policy.hpp"
#include "gpu/kernels/map/policy.hpp"
#include "gpu/kernels/normalize/policy.hpp"
#include "gpu/kernels/product/policy.hpp"
#include "gpu/kernels/reduce/policy.hpp"
#include "gpu/kernels/scan/policy.hpp"
#include "gpu/kernels/scatter/policy.hpp"
#include "gpu/kernels/select/policy.hpp"
#include "gpu/kernels/sort/policy.hpp"
#include "gpu/kernels/units/policy.hpp"

namespace wgx::gpu {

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
  ScatterPolicy scatter;
  FactorPolicy factor;
  UnitPolicy units;
  AttentionPolicy attention;

  // A software adapter takes seconds to compile long unrolled kernels, and gains nothing from them.
  static Policy for_software() {
    Policy policy;
    policy.scan.quads = policy.select.quads = policy.scan.rows = policy.scan.narrow_rows = 2;
    policy.scan.tall_rows = 2;
    policy.scan.tall_elements = 1 << 16;
    policy.scan.threads = policy.select.threads = 64;
    policy.scan.counts_tiles = true;
    policy.count.unroll = 1;
    policy.sort.items = 4;
    policy.conv.direct_rows = 2;
    policy.conv.most_weights = 18;
    policy.matmul.tiles = {{64, 64, 8, 2, 1, 2}, {32, 32, 8, 1, 1, 2}};
    policy.matmul.double_tiles = {{32, 32, 8, 1, 1, 2}};
    policy.conv.tiles = {{32, 64, 12, 1, 1, 2}};
    policy.unrolls_tails = false;
    policy.reduce.unroll = 2;
    policy.reduce.meeting_words = 0;
    policy.units.tiles = {{64, 64, 32, 32, 32}};
    policy.attention = {.keys_at_once = 2, .lone_threads = 64, .values_at_once = 4};
    policy.factor = {.panel_threads = 64, .panel_words = 4};
    return policy;
  }
};

// Up to this cost a program is unrolled. Beyond it, the arithmetic hides the loads and only the compile would grow.
inline constexpr int cheap_program = 12;

}  // namespace wgx::gpu
