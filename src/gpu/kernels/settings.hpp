// The parts of the Policy that are tuned for each device.
#pragma once

#include <span>

#include "gpu/kernels/policy.hpp"
#include "gpu/kernels/tuning_cache.hpp"

namespace wgx::gpu {

struct Setting {
  std::string_view routine;
  std::string_view name;
  int& (*field)(Policy&);
  // Each is right on every device, with any values of the others.
  std::vector<int> values;
  // The template of its kernel.
  std::string_view kernel;

  [[nodiscard]] std::string title() const;
  [[nodiscard]] std::string key() const;
};

std::span<const Setting> settings();

void apply_tuning(TuningCache& cache, Policy& policy);

}  // namespace wgx::gpu
