#include "platform/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace wgx::platform {
namespace {

constexpr int patience_ms = 50;

[[noreturn]] void raise_errno() { throw std::system_error(errno, std::generic_category()); }

bool is_ready(int descriptor, short event) {
  pollfd request{descriptor, event, 0};
  return poll(&request, 1, patience_ms) > 0;
}

int open_descriptor(const std::filesystem::path& path, bool writes, void (*while_waiting)()) {
  if (path.empty()) return fcntl(writes ? STDOUT_FILENO : STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
  // Opening a named pipe in the usual way would wait for its other end, and nothing could call that off.
  std::error_code ignored;
  const bool awaits_reader = writes && std::filesystem::is_fifo(path, ignored);
  for (;; while_waiting()) {
    const int number = open(path.c_str(), O_CLOEXEC | O_NONBLOCK | (writes ? O_WRONLY : O_RDONLY));
    if (number >= 0 || errno != ENXIO || !awaits_reader) return number;
    poll(nullptr, 0, patience_ms);
  }
}

}  // namespace

Channel::Descriptor::Descriptor(int number) : number(number) {
  if (number < 0) raise_errno();
}

Channel::Descriptor::~Descriptor() { close(number); }

Channel::Channel(const std::filesystem::path& path, Direction direction, void (*while_waiting)())
    : while_waiting_(while_waiting),
      descriptor_(open_descriptor(path, direction == Direction::out, while_waiting)),
      relay_(descriptor_.number) {}

bool Channel::is_terminal() const { return isatty(descriptor_.number) == 1; }

bool Channel::is_plain_file() const {
  struct stat status{};
  return fstat(descriptor_.number, &status) == 0 && S_ISREG(status.st_mode);
}

bool Channel::is(const std::filesystem::path& path) const {
  struct stat ours{};
  struct stat other{};
  return fstat(descriptor_.number, &ours) == 0 && stat(path.c_str(), &other) == 0 && ours.st_dev == other.st_dev &&
         ours.st_ino == other.st_ino;
}

std::size_t Channel::read_some(std::span<std::byte> bytes) {
  for (;; while_waiting_()) {
    if (!is_ready(descriptor_.number, POLLIN)) continue;
    const std::ptrdiff_t count = relay_.read(bytes);
    if (count >= 0) return count;
    if (errno != EINTR && errno != EAGAIN) raise_errno();
  }
}

bool Channel::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const std::ptrdiff_t count = relay_.write(bytes);
    if (count >= 0) {
      bytes = bytes.subspan(count);
    } else if (errno == EPIPE || errno == ECONNRESET) {
      return false;
    } else if (errno == EAGAIN) {
      is_ready(descriptor_.number, POLLOUT);
    } else if (errno != EINTR) {
      raise_errno();
    }
  }
  return true;
}

}  // namespace wgx::platform
