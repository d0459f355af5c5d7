// Tuning results on disk. docs/tuning.md gives the format.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include "wgx/device_info.hpp"

namespace wgx::gpu {

// A setting's key for one text of its kernel.
std::string tuning_key(std::string_view setting, std::string_view kernel_text);

// One device's results. Nothing here raises: a file that cannot be read or written costs only speed. The file may hold
// anything, so the caller checks each value. Any thread may call anything.
class TuningCache {
 public:
  using Values = std::map<std::string, int, std::less<>>;

  TuningCache(const DeviceOptions& options, const DeviceInfo& device);

  [[nodiscard]] std::optional<int> find(std::string_view key);
  [[nodiscard]] bool is_empty();
  void keep(const Values& values);

 private:
  // It reads the file on first use. The caller holds the mutex.
  Values& loaded();

  std::filesystem::path path_;  // Empty if there is no cache folder.
  std::string device_;
  std::mutex mutex_;
  std::optional<Values> values_;
};

// A device's values in the text of a cache file. Raises FileError if it is damaged.
TuningCache::Values parse_tuning(std::string_view text, const std::string& device);

}  // namespace wgx::gpu
