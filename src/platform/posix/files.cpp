#include "platform/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace wgx::platform {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

File open_to_read(const fs::path& path) { return File(std::fopen(path.c_str(), "rb")); }

File create_file(const fs::path& path) { return File(std::fopen(path.c_str(), "wbx")); }

bool seek(std::FILE* file, std::uint64_t offset) { return fseeko(file, static_cast<off_t>(offset), SEEK_SET) == 0; }

std::optional<std::uint64_t> size_of(std::FILE* file) {
  if (fseeko(file, 0, SEEK_END) != 0) return {};
  return ftello(file);
}

bool flush_to_disk(std::FILE* file) { return std::fflush(file) == 0 && fsync(fileno(file)) == 0; }

bool can_write(const fs::path& path) { return access(path.c_str(), W_OK) == 0; }

std::error_code replace_file(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  return error;
}

fs::path cache_folder() {
#ifdef __APPLE__
  constexpr const char* under_home = "Library/Caches";
#else
  constexpr const char* under_home = ".cache";
  if (variable("XDG_CACHE_HOME").starts_with('/')) return variable("XDG_CACHE_HOME");
#endif
  return variable("HOME").empty() ? fs::path() : fs::path(variable("HOME")) / under_home;
}

struct FolderLock::Held {
  explicit Held(const fs::path& folder) : descriptor(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {}
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    if (descriptor >= 0) close(descriptor);
  }

  int descriptor;
};

FolderLock::FolderLock(const fs::path& folder, const std::function<void()>& meanwhile)
    : held_(std::make_unique<Held>(folder)) {
  while (flock(held_->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    usleep(10000);
    meanwhile();
  }
}

FolderLock::~FolderLock() = default;

}  // namespace wgx::platform
