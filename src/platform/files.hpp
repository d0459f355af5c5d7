// What files need beyond the standard library. A function that fails leaves the cause in errno.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace wgx::platform {

// wgx's text is UTF-8, whatever the system's code page.
inline std::string to_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}
inline std::filesystem::path to_path(std::string_view text) { return std::u8string(text.begin(), text.end()); }

// Of the environment. Empty if it is not set.
std::string variable(const char* name);

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

File open_to_read(const std::filesystem::path& path);
// It fails if there is one.
File create_file(const std::filesystem::path& path);

bool seek(std::FILE* file, std::uint64_t offset);
// It moves the position to the end.
std::optional<std::uint64_t> size_of(std::FILE* file);
bool flush_to_disk(std::FILE* file);
bool can_write(const std::filesystem::path& path);
// Either may be open.
std::error_code replace_file(const std::filesystem::path& from, const std::filesystem::path& to);
// What opening the path would write to, which need not exist. One file has one such name.
std::filesystem::path file_behind(std::filesystem::path path);
// Whether replacing one would replace the other.
bool is_one_file(const std::filesystem::path& a, const std::filesystem::path& b);

// Where programs keep their caches. Empty if the environment does not say.
std::filesystem::path cache_folder();

// While it lives, other processes that want one for this folder wait.
class FolderLock {
 public:
  // Calls `meanwhile`, which may raise, for every 10 ms of waiting.
  FolderLock(const std::filesystem::path& folder, const std::function<void()>& meanwhile);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  struct Held;
  std::unique_ptr<Held> held_;
};

}  // namespace wgx::platform
