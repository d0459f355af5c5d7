#include "platform/files.hpp"

#include <fcntl.h>
#include <io.h>

#include <cerrno>
#include <cstdlib>

#include "platform/windows/system.hpp"

namespace wgx::platform {

namespace fs = std::filesystem;

namespace {

std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

// Not by fopen, whose files cannot be renamed while they are open.
File open_stream(const fs::path& path, bool creates) {
  SystemHandle handle =
      open_shared(path.c_str(), creates ? GENERIC_WRITE : GENERIC_READ, creates ? CREATE_NEW : OPEN_EXISTING);
  if (!handle) {
    const DWORD code = GetLastError();
    const bool is_missing = code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND;
    errno = is_missing ? ENOENT : code == ERROR_DISK_FULL ? ENOSPC : code == ERROR_INVALID_NAME ? EINVAL : EACCES;
    return {};
  }
  const int descriptor =
      _open_osfhandle(reinterpret_cast<std::intptr_t>(handle.get()), creates ? _O_WRONLY : _O_RDONLY);
  if (descriptor < 0) return {};
  [[maybe_unused]] const void* now_the_descriptors = handle.release();
  File file(_fdopen(descriptor, creates ? "wb" : "rb"));
  if (!file) _close(descriptor);
  return file;
}

}  // namespace

std::string variable(const char* name) {
  const fs::path key(name);
  std::wstring value(GetEnvironmentVariableW(key.c_str(), nullptr, 0), L'\0');
  value.resize(GetEnvironmentVariableW(key.c_str(), value.data(), static_cast<DWORD>(value.size())));
  return to_text(value);
}

File open_to_read(const fs::path& path) { return open_stream(path, false); }

File create_file(const fs::path& path) { return open_stream(path, true); }

bool seek(std::FILE* file, std::uint64_t offset) {
  return _fseeki64(file, static_cast<std::int64_t>(offset), SEEK_SET) == 0;
}

std::optional<std::uint64_t> size_of(std::FILE* file) {
  if (_fseeki64(file, 0, SEEK_END) != 0) return {};
  return _ftelli64(file);
}

bool flush_to_disk(std::FILE* file) { return std::fflush(file) == 0 && _commit(_fileno(file)) == 0; }

bool can_write(const fs::path& path) { return _waccess(path.c_str(), 2) == 0; }

// A file that is open cannot be replaced, but it can be moved aside.
std::error_code replace_file(const fs::path& from, const fs::path& to) {
  if (MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) != 0) return {};
  std::error_code error = last_error();
  const fs::path aside = fs::path(from).concat(".old");
  if (MoveFileW(to.c_str(), aside.c_str()) == 0) return error;
  if (MoveFileW(from.c_str(), to.c_str()) == 0) {
    error = last_error();
    MoveFileW(aside.c_str(), to.c_str());
    return error;
  }
  DeleteFileW(aside.c_str());
  return {};
}

fs::path cache_folder() { return to_path(variable("LOCALAPPDATA")); }

struct FolderLock::Held {
  SystemHandle mutex;
};

FolderLock::FolderLock(const fs::path& folder, const std::function<void()>& meanwhile)
    : held_(std::make_unique<Held>()) {
  const SystemHandle opened = open_shared(folder.c_str(), 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  std::wstring name = LR"(Local\wgx)";
  for (const DWORD part : identity_of(opened.get()).value_or(std::array<DWORD, 3>()))
    name += L"-" + std::to_wstring(part);
  held_->mutex.reset(CreateMutexW(nullptr, FALSE, name.c_str()));
  while (held_->mutex && WaitForSingleObject(held_->mutex.get(), 10) == WAIT_TIMEOUT) meanwhile();
}

FolderLock::~FolderLock() {
  if (held_->mutex) ReleaseMutex(held_->mutex.get());
}

}  // namespace wgx::platform
