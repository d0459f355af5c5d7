// How the kernels of this folder cut their work up: see gpu/kernels/policy.hpp.
#pragma once

namespace wgx::gpu {

struct SortPolicy {
  // Of a tile, if workgroup memory has room.
  int threads = 256;
  int items = 16;
  // A radix pass has about this many.
  int workgroups = 1024;
  // Rows up to this length are sorted by counting.
  int longest_tiny = 32;
};

}  // namespace wgx::gpu
