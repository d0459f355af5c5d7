// How the kernels of this folder cut their work up: see gpu/kernels/policy.hpp.
#pragma once

namespace wgx::gpu {

struct CountPolicy {
  int threads = 256;
  // Loads in flight for each thread, where the program is cheap.
  int unroll = 2;
  int workgroups = 1024;
  // Of workgroup memory, for copies of a few bins.
  int private_words = 1024;
};

}  // namespace wgx::gpu
