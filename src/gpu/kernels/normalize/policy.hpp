// How the kernels of this folder cut their work up: see gpu/kernels/policy.hpp.
#pragma once

namespace wgx::gpu {

struct NormalizePolicy {
  int threads = 256;
  // For each thread, unless a row is too long for that.
  int quads = 4;
  // Up to this many rows cannot fill the device, so each may as well have a whole workgroup.
  int few_rows = 128;
};

}  // namespace wgx::gpu
