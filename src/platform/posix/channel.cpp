#include "platform/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "platform/posix/relay.hpp"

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

struct Descriptor {
  explicit Descriptor(int number) : number(number) {
    if (number < 0) raise_errno();
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number); }

  const int number;
};

}  // namespace

struct Channel::Handle {
  explicit Handle(int number) : descriptor(number), relay(number) {}

  Descriptor descriptor;
  Relay relay;
};

Channel::Channel(const std::filesystem::path& path, Direction direction, void (*while_waiting)())
    : while_waiting_(while_waiting),
      handle_(std::make_unique<Handle>(open_descriptor(path, direction == Direction::out, while_waiting))) {}

Channel::~Channel() = default;

bool Channel::is_stream(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored);
}

bool Channel::is_terminal() const { return isatty(handle_->descriptor.number) == 1; }

bool Channel::is_plain_file() const {
  struct stat status{};
  return fstat(handle_->descriptor.number, &status) == 0 && S_ISREG(status.st_mode);
}

bool Channel::is(const std::filesystem::path& path) const {
  struct stat ours{};
  struct stat other{};
  return fstat(handle_->descriptor.number, &ours) == 0 && stat(path.c_str(), &other) == 0 &&
         ours.st_dev == other.st_dev && ours.st_ino == other.st_ino;
}

std::size_t Channel::read_some(std::span<std::byte> bytes) {
  for (;; while_waiting_()) {
    if (!is_ready(handle_->descriptor.number, POLLIN)) continue;
    const std::ptrdiff_t count = handle_->relay.read(bytes);
    if (count >= 0) return count;
    if (errno != EINTR && errno != EAGAIN) raise_errno();
  }
}

bool Channel::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const std::ptrdiff_t count = handle_->relay.write(bytes);
    if (count >= 0) {
      bytes = bytes.subspan(count);
    } else if (errno == EPIPE || errno == ECONNRESET) {
      return false;
    } else if (errno == EAGAIN) {
      is_ready(handle_->descriptor.number, POLLOUT);
    } else if (errno != EINTR) {
      raise_errno();
    }
  }
  return true;
}

}  // namespace wgx::platform
