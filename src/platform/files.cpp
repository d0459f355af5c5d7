#include "platform/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>

namespace wgx::platform {

namespace fs = std::filesystem;

File open_file(const fs::path& path, const char* mode) { return File(std::fopen(path.c_str(), mode)); }

File open_memory(std::span<const std::byte> bytes) {
  return File(fmemopen(const_cast<std::byte*>(bytes.data()), bytes.size(), "rb"));
}

MemoryFile::MemoryFile() : file_(open_memstream(&data_, &size_)) {
  if (!file_) throw std::bad_alloc();
}

MemoryFile::~MemoryFile() {
  file_.reset();
  std::free(data_);
}

bool seek(std::FILE* file, std::uint64_t offset) { return fseeko(file, static_cast<off_t>(offset), SEEK_SET) == 0; }

std::optional<std::uint64_t> size_of(std::FILE* file) {
  if (fseeko(file, 0, SEEK_END) != 0) return {};
  return ftello(file);
}

bool flush_to_disk(std::FILE* file) { return std::fflush(file) == 0 && fsync(fileno(file)) == 0; }

bool can_write(const fs::path& path) { return access(path.c_str(), W_OK) == 0; }

fs::path file_behind(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40 && fs::is_symlink(path, error); ++hops)
    path = path.parent_path() / fs::read_symlink(path, error);
  const fs::path folder = fs::canonical(path.has_parent_path() ? path.parent_path() : ".", error);
  return error ? path : folder / path.filename();
}

fs::path cache_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
#ifdef __APPLE__
  constexpr const char* under_home = "Library/Caches";
#else
  constexpr const char* under_home = ".cache";
  if (variable("XDG_CACHE_HOME").is_absolute()) return variable("XDG_CACHE_HOME");
#endif
  return variable("HOME").empty() ? fs::path() : variable("HOME") / under_home;
}

FolderLock::FolderLock(const fs::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
}

FolderLock::~FolderLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace wgx::platform
