// How the kernels of this folder cut their work up: see gpu/kernels/policy.hpp.
#pragma once

namespace wgx::gpu {

struct SelectPolicy {
  int threads = 256;
  // For each thread, if workgroup memory has room.
  int quads = 4;
};

}  // namespace wgx::gpu
