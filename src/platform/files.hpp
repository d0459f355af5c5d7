// What files need beyond the standard library. A function that fails leaves the cause in errno.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

namespace wgx::platform {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// `mode` is fopen's.
File open_file(const std::filesystem::path& path, const char* mode);
// For reading. The bytes outlive it.
File open_memory(std::span<const std::byte> bytes);

// A file that is written to memory. Its bytes are whole once it has been flushed.
class MemoryFile {
 public:
  MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  [[nodiscard]] std::FILE* get() const { return file_.get(); }
  [[nodiscard]] std::span<const std::byte> bytes() const { return std::as_bytes(std::span(data_, size_)); }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
  File file_;
};

bool seek(std::FILE* file, std::uint64_t offset);
// It moves the position to the end.
std::optional<std::uint64_t> size_of(std::FILE* file);
bool flush_to_disk(std::FILE* file);
bool can_write(const std::filesystem::path& path);
// What opening the path would write to, which need not exist. One file has one such name.
std::filesystem::path file_behind(std::filesystem::path path);

// Where programs keep their caches. Empty if the environment does not say.
std::filesystem::path cache_folder();

// While it lives, other processes that want one for this folder wait.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

}  // namespace wgx::platform
