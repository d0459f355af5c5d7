// How the kernels of this folder cut their work up: see gpu/kernels/policy.hpp.
#pragma once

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

struct GatherPolicy {
  // For each thread, where a cheap program has loads.
  int quads = 2;
};

}  // namespace wgx::gpu
