// How the kernels of this folder cut their work up: see gpu/kernels/policy.hpp.
#pragma once

namespace wgx::gpu {

struct FactorPolicy {
  // The most that share the panel of an LU, and the words of it that each has in registers.
  int panel_threads = 1024;
  int panel_words = 32;
};

}  // namespace wgx::gpu
