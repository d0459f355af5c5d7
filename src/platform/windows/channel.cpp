#include "platform/channel.hpp"

#include <algorithm>
#include <future>
#include <system_error>

#include "platform/windows/system.hpp"

namespace wgx::platform {
namespace {

constexpr std::chrono::milliseconds patience(50);
constexpr std::size_t most_at_once = std::size_t{1} << 24;

[[noreturn]] void raise_error(DWORD code) { throw std::system_error(static_cast<int>(code), std::system_category()); }

bool is_other_end_gone(DWORD code) {
  return code == ERROR_BROKEN_PIPE || code == ERROR_NO_DATA || code == ERROR_PIPE_NOT_CONNECTED ||
         code == ERROR_HANDLE_EOF;
}

// Bytes go by the handle, so the C library's text mode never sees them.
SystemHandle open_handle(const std::filesystem::path& path, bool writes) {
  if (!path.empty()) return open_shared(path.c_str(), writes ? GENERIC_WRITE : GENERIC_READ, OPEN_EXISTING);
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), GetStdHandle(writes ? STD_OUTPUT_HANDLE : STD_INPUT_HANDLE), GetCurrentProcess(),
                  &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
  return SystemHandle(copy);
}

std::size_t read_once(HANDLE handle, std::span<std::byte> bytes) {
  DWORD count = 0;
  // A pipe passes on empty writes too.
  while (ReadFile(handle, bytes.data(), static_cast<DWORD>(std::min(bytes.size(), most_at_once)), &count, nullptr) !=
         0) {
    if (count > 0 || GetFileType(handle) != FILE_TYPE_PIPE) return count;
  }
  if (!is_other_end_gone(GetLastError())) raise_error(GetLastError());
  return 0;
}

}  // namespace

struct Channel::Handle {
  SystemHandle owner;
};

Channel::Channel(const std::filesystem::path& path, Direction direction, void (*while_waiting)())
    : while_waiting_(while_waiting), handle_(std::make_unique<Handle>()) {
  handle_->owner = open_handle(path, direction == Direction::out);
  if (!handle_->owner) raise_error(GetLastError());
}

Channel::~Channel() = default;

// To look at a named pipe would use up a connection to it.
bool Channel::is_stream(const std::filesystem::path& path) {
  return std::filesystem::path(path).make_preferred().native().starts_with(LR"(\\.\)") ||
         _wcsicmp(path.c_str(), L"NUL") == 0;
}

bool Channel::is_terminal() const {
  DWORD mode = 0;
  return GetConsoleMode(handle_->owner.get(), &mode) != 0;
}

bool Channel::is_plain_file() const { return GetFileType(handle_->owner.get()) == FILE_TYPE_DISK; }

bool Channel::is(const std::filesystem::path& path) const {
  if (!is_plain_file() || path.empty() || is_stream(path)) return false;
  const SystemHandle other =
      path == "/dev/stdout" ? open_handle("", true) : open_shared(path.c_str(), 0, OPEN_EXISTING);
  return other && identity_of(handle_->owner.get()) == identity_of(other.get());
}

// A pipe cannot be waited for, so an empty one is read by another thread, whose call can be called off.
std::size_t Channel::read_some(std::span<std::byte> bytes) {
  HANDLE handle = handle_->owner.get();
  DWORD waiting = 0;
  if (is_plain_file() || (PeekNamedPipe(handle, nullptr, 0, nullptr, &waiting, nullptr) != 0 && waiting > 0))
    return read_once(handle, bytes);
  std::future<std::size_t> count = std::async(std::launch::async, read_once, handle, bytes);
  try {
    while (count.wait_for(patience) == std::future_status::timeout) while_waiting_();
  } catch (...) {
    do {
      CancelIoEx(handle, nullptr);
    } while (count.wait_for(patience) == std::future_status::timeout);
    throw;
  }
  return count.get();
}

bool Channel::write(std::span<const std::byte> bytes) {
  for (DWORD count = 0; !bytes.empty(); bytes = bytes.subspan(count)) {
    const auto size = static_cast<DWORD>(std::min(bytes.size(), most_at_once));
    if (WriteFile(handle_->owner.get(), bytes.data(), size, &count, nullptr) != 0) continue;
    if (is_other_end_gone(GetLastError())) return false;
    raise_error(GetLastError());
  }
  return true;
}

}  // namespace wgx::platform
