// How the kernels of this folder cut their work up: see gpu/kernels/policy.hpp.
#pragma once

namespace wgx::gpu {

struct AttentionPolicy {
  // Where each thread has a query.
  int threads = 128;
  int keys_at_once = 8;
  // Where each has a key, of one query.
  int lone_threads = 512;
  int values_at_once = 16;
  // For each step on matrix units. More would leave registers for fewer workgroups.
  int unit_keys = 16;
};

}  // namespace wgx::gpu
