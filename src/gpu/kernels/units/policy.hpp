// How the kernels of this folder cut their work up: see gpu/kernels/policy.hpp.
#pragma once

#include <vector>

namespace wgx::gpu {

// Of a workgroup, and the part of it that each subgroup makes. For matrices of side 16; they are scaled for others.
struct UnitTile {
  int m, n, k;
  int own_m, own_n;

  [[nodiscard]] int subgroups() const { return m / own_m * (n / own_n); }
};

struct UnitPolicy {
  std::vector<UnitTile> tiles{{128, 256, 32, 64, 64}, {128, 128, 64, 64, 64}, {128, 64, 32, 64, 32},
                              {64, 128, 32, 32, 64},  {64, 64, 64, 32, 32},   {32, 64, 64, 16, 32}};
  // The most outputs of a tile that is chosen.
  int largest_tile = 32768;
};

}  // namespace wgx::gpu
