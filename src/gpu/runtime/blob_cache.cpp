#include "gpu/runtime/blob_cache.hpp"

#include <algorithm>

#include "core/file.hpp"

namespace wgx::webgpu {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".blob";

// A file starts with it. As it covers the key, it also tells two keys of one name apart.
std::uint32_t checksum(std::span<const std::byte> key, std::span<const std::byte> blob) {
  const std::hash<std::string_view> hash;
  return static_cast<std::uint32_t>(31 * hash(as_text(key)) + hash(as_text(blob)));
}

}  // namespace

fs::path BlobCache::path_of(std::span<const std::byte> key) const {
  return folder_ / text("{:016x}{}", std::hash<std::string_view>()(as_text(key)), extension);
}

std::vector<std::byte> BlobCache::load(std::span<const std::byte> key) const noexcept try {
  const fs::path path = path_of(key);
  if (!fs::is_regular_file(path)) return {};
  const InputFile file(path);
  if (file.size() <= 4 || file.size() > most_bytes_) return {};
  Bytes blob = file.read(4, file.size() - 4, "a pipeline");
  if (little_endian(file.read(0, 4, "a checksum"), 0, 4) != checksum(key, blob)) return {};
  std::error_code read_only;
  fs::last_write_time(path, fs::file_time_type::clock::now(), read_only);
  return blob;
} catch (const std::exception&) {
  return {};
}

void BlobCache::store(std::span<const std::byte> key, std::span<const std::byte> blob) noexcept try {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t bytes = 4 + blob.size();
  if (bytes > most_bytes_ / 8) return;
  fs::create_directories(folder_);
  if (bytes > allowance_) trim();
  allowance_ -= bytes;
  std::string header;
  append_little_endian(header, checksum(key, blob), 4);
  OutputFile file(path_of(key));
  file.write(header);
  file.write(blob);
  file.commit();
} catch (const std::exception& error) {
  log_message(LogLevel::debug, text("a pipeline was not kept in {}: {}", platform::to_text(folder_), error.what()));
}

void BlobCache::trim() {
  std::vector<std::tuple<fs::file_time_type, std::uint64_t, fs::path>> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    std::error_code gone;
    const std::uint64_t bytes = entry.file_size(gone);
    if (!gone && entry.path().extension() == extension)
      files.emplace_back(entry.last_write_time(gone), bytes, entry.path());
  }
  std::ranges::sort(files, std::greater());
  allowance_ = most_bytes_ / 8;
  std::uint64_t total = allowance_;
  for (const auto& [time, bytes, path] : files) {
    total += bytes;
    if (total > most_bytes_) fs::remove(path);
  }
}

}  // namespace wgx::webgpu
