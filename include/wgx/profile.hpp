/// Where a device's time goes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "wgx/detail/api.hpp"

namespace wgx {

/// The launches of one kernel, or of one step, added up.
struct KernelProfile {
  std::string name;
  /// A kernel's WGSL, or on the CPU back end a listing of its program.
  std::string source{};
  std::uint64_t launches = 0;
  /// The size of the arrays that they read and wrote.
  std::uint64_t bytes = 0;
  /// By the GPU's own clock. Unset on a GPU that has no timestamps.
  std::optional<double> seconds{};
};

struct LaunchProfile {
  std::size_t kernel = 0;           ///< Its place in Profile::kernels.
  std::optional<std::size_t> step;  ///< Its place in Profile::steps.
  std::uint64_t bytes = 0;
  double start = 0;  ///< In seconds since the first launch.
  std::optional<double> seconds;
};

struct WGX_API Profile {
  /// In the order of their first launch.
  std::vector<KernelProfile> kernels;
  /// The operations and the steps of pipes that launched them. Steps that fused are one, such as "abs + sqrt".
  std::vector<KernelProfile> steps;
  std::vector<LaunchProfile> launches;

  /// A line of text for each kernel and each step.
  [[nodiscard]] std::string table() const;
  /// The launches in the JSON trace format that Perfetto and chrome://tracing open.
  [[nodiscard]] std::string trace() const;
  void save_trace(const std::filesystem::path& path) const;
};

}  // namespace wgx
