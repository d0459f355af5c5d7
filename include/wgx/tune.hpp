/// Measuring which settings are fastest on a device. The winners are used from then on, and kept on disk.
#pragma once

#include "wgx/batch.hpp"

namespace wgx {

struct Trial {
  int value = 0;
  /// For one run. Unset if the device cannot take that value.
  std::optional<double> seconds;
};

struct TuneResult {
  std::string name;  ///< Of the setting.
  std::vector<Trial> trials;
  int best = 0;
};

struct AutotuneOptions {
  std::vector<int> workgroup_sizes{32, 64, 128, 256, 512};
  int runs = 10;
  /// As in RunOptions.
  OptionalShape shape{};
  std::optional<Device> device{};
  Progress progress{};
  std::stop_token stop{};
};

/// Compiles and times a declared operation on these inputs with each workgroup size. If their results differ, which
/// points to a race in the body, it raises and keeps nothing.
WGX_API TuneResult autotune(const Operation& operation, const Inputs& inputs, const AutotuneOptions& options = {});

struct TuneOptions {
  /// Just these of "map", "transpose", "reduce", "scan", "histogram", "gather", "sort", "softmax", "matmul", "conv".
  std::vector<std::string> routines{};
  int runs = 10;
  std::optional<Device> device{};
  Progress progress{};
  std::stop_token stop{};
};

/// The same for the settings of the built-in routines. The CPU back end has none. Keep the device idle meanwhile.
WGX_API std::vector<TuneResult> tune(const TuneOptions& options = {});

/// A line of text for each trial.
WGX_API std::string to_string(const TuneResult& result);

}  // namespace wgx
