#include "platform/posix/relay.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace wgx::platform {
namespace {

#ifdef __linux__
// Gives whether it is a pipe. With the usual 64 KiB, the two sides spend their time waking each other.
bool widen(int descriptor) {
  constexpr int largest_usually_allowed = 1 << 20;
  const int size = fcntl(descriptor, F_GETPIPE_SZ);
  if (size > 0 && size < largest_usually_allowed) fcntl(descriptor, F_SETPIPE_SZ, largest_usually_allowed);
  return size > 0;
}
#endif

}  // namespace

Relay::Relay(int descriptor) : descriptor_(descriptor) {
#ifdef __linux__
  if (!widen(descriptor) || pipe2(pipe_.data(), O_CLOEXEC | O_NONBLOCK) != 0) return;
  widen(pipe_[1]);
  // In the place of a standard stream that is closed, it would mix messages with the frames.
  if (pipe_[0] <= STDERR_FILENO) close_pipe();
#endif
}

void Relay::close_pipe() {
  for (int& end : pipe_) {
    if (end >= 0) close(std::exchange(end, -1));
  }
  held_ = 0;
}

bool Relay::is_worth_it(std::size_t bytes) const { return pipe_[0] >= 0 && bytes >= std::size_t{64} << 10; }

std::ptrdiff_t Relay::move_pages([[maybe_unused]] int from, [[maybe_unused]] int to,
                                 [[maybe_unused]] std::size_t bytes) {
  std::ptrdiff_t count = -1;
#ifdef __linux__
  count = splice(from, nullptr, to, nullptr, bytes, SPLICE_F_NONBLOCK);
#endif
  if (count < 0 && errno != EAGAIN && errno != EINTR) close_pipe();
  return count;
}

std::ptrdiff_t Relay::read(std::span<std::byte> bytes) {
  if (!is_worth_it(bytes.size())) return ::read(descriptor_, bytes.data(), bytes.size());
  const std::ptrdiff_t moved = move_pages(descriptor_, pipe_[1], bytes.size());
  if (pipe_[0] < 0) return ::read(descriptor_, bytes.data(), bytes.size());
  for (std::ptrdiff_t done = 0; done < moved;) {
    const std::ptrdiff_t count = ::read(pipe_[0], &bytes[done], moved - done);
    if (count < 0 && errno != EINTR) return count;
    if (count > 0) done += count;
  }
  return moved;
}

std::ptrdiff_t Relay::write(std::span<const std::byte> bytes) {
  if (held_ == 0) {
    if (!is_worth_it(bytes.size())) return ::write(descriptor_, bytes.data(), bytes.size());
    const std::ptrdiff_t count = ::write(pipe_[1], bytes.data(), bytes.size());
    if (count < 0) return count;
    held_ = count;
  }
  const std::ptrdiff_t moved = move_pages(pipe_[0], descriptor_, held_);
  if (pipe_[0] < 0) return ::write(descriptor_, bytes.data(), bytes.size());
  if (moved > 0) held_ -= moved;
  return moved;
}

}  // namespace wgx::platform
