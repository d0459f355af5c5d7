#include "video/ends.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "core/stop.hpp"

namespace wgx::video {
namespace {

// How soon a stop is noticed.
constexpr int patience_ms = 50;

bool is_ready(int descriptor, short event) {
  pollfd request{descriptor, event, 0};
  return poll(&request, 1, patience_ms) > 0;
}

// Opening a named pipe in the usual way would wait for its other end, deaf to a stop.
int open_heeding_stop(const std::filesystem::path& path, bool writes) {
  std::error_code ignored;
  const bool awaits_reader = writes && std::filesystem::is_fifo(path, ignored);
  for (;; check_stop_while_waiting()) {
    const int number = open(path.c_str(), O_CLOEXEC | O_NONBLOCK | (writes ? O_WRONLY : O_RDONLY));
    if (number >= 0 || errno != ENXIO || !awaits_reader) return number;
    poll(nullptr, 0, patience_ms);
  }
}

}  // namespace

Descriptor::Descriptor(const std::filesystem::path& path, bool writes)
    : number_(is_standard(path) ? fcntl(writes ? STDOUT_FILENO : STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                                : open_heeding_stop(path, writes)) {
  if (number_ < 0) refuse_with_errno("open");
  if (isatty(number_) == 1) {
    close(number_);
    refuse("it is a terminal; frames {} a pipe or a file", writes ? "go to" : "come from");
  }
}

Descriptor::~Descriptor() { close(number_); }

bool Descriptor::is_plain_file() const {
  struct stat status{};
  return fstat(number_, &status) == 0 && S_ISREG(status.st_mode);
}

bool Descriptor::is(const std::filesystem::path& path) const {
  struct stat ours{};
  struct stat other{};
  return fstat(number_, &ours) == 0 && stat(path.c_str(), &other) == 0 && ours.st_dev == other.st_dev &&
         ours.st_ino == other.st_ino;
}

std::size_t Inlet::read_some(std::span<std::byte> bytes) {
  for (;; check_stop_while_waiting()) {
    if (!is_ready(descriptor_.number(), POLLIN)) continue;
    const ssize_t count = relay_.read(bytes);
    if (count >= 0) return count;
    if (errno != EINTR && errno != EAGAIN) refuse_with_errno("read");
  }
}

bool Inlet::read_ahead() {
  std::array<std::byte, 4096> piece{};
  const std::size_t count = read_some(piece);
  ahead_ += as_text(std::span(piece).first(count));
  return count > 0;
}

std::size_t Inlet::fill(std::span<std::byte> bytes) {
  std::size_t done = ahead_.copy(reinterpret_cast<char*>(bytes.data()), bytes.size());
  ahead_.erase(0, done);
  for (std::size_t count = 1; done < bytes.size() && count > 0; done += count) count = read_some(bytes.subspan(done));
  return done;
}

std::string Inlet::line(std::size_t most) {
  bool more = true;
  while (more && ahead_.find('\n') == std::string::npos && ahead_.size() <= most) more = read_ahead();
  const std::string result = ahead_.substr(0, std::min(ahead_.find('\n'), most) + 1);
  ahead_.erase(0, result.size());
  return result;
}

Outlet::Outlet(const std::filesystem::path& path) {
  std::error_code error;
  if (is_standard(path) || path == "/dev/stdout") {
    descriptor_.emplace("", true);
  } else if (std::filesystem::is_other(path, error)) {
    descriptor_.emplace(path, true);
  } else {
    file_.emplace(path);
  }
  if (descriptor_) relay_.emplace(descriptor_->number());
}

bool Outlet::write(std::span<const std::byte> bytes) {
  if (file_) file_->write(bytes);
  while (descriptor_ && relay_ && !bytes.empty()) {
    const ssize_t count = relay_->write(bytes);
    if (count >= 0) {
      bytes = bytes.subspan(count);
    } else if (errno == EPIPE || errno == ECONNRESET) {
      return false;
    } else if (errno == EAGAIN) {
      is_ready(descriptor_->number(), POLLOUT);
    } else if (errno != EINTR) {
      refuse_with_errno("write");
    }
  }
  return true;
}

void Outlet::commit() {
  if (file_) file_->commit();
}

}  // namespace wgx::video
