// A runtime's compiled pipelines, with a file for each. Processes may share the folder. What cannot be read is a miss,
// and what cannot be written is not kept.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace wgx::webgpu {

class BlobCache {
 public:
  explicit BlobCache(std::filesystem::path folder, std::uint64_t most_bytes = std::uint64_t{256} << 20)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  // Empty for a miss.
  [[nodiscard]] std::vector<std::byte> load(std::span<const std::byte> key) const noexcept;
  void store(std::span<const std::byte> key, std::span<const std::byte> blob) noexcept;

 private:
  [[nodiscard]] std::filesystem::path path_of(std::span<const std::byte> key) const;
  // Removes those that have not been used for longest.
  void trim();

  std::filesystem::path folder_;
  std::uint64_t most_bytes_;
  std::mutex mutex_;
  // What may be written before the folder is looked at again.
  std::uint64_t allowance_ = 0;
};

}  // namespace wgx::webgpu
