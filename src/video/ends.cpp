#include "video/ends.hpp"

#include <array>
#include <cstring>
#include <system_error>

#include "core/stop.hpp"

namespace wgx::video {
namespace {

using Direction = platform::Channel::Direction;

template <class Work>
auto attempt(std::string_view action, Work work) {
  try {
    return work();
  } catch (const std::system_error& error) {
    refuse("cannot {} it: {}", action, error.code().message());
  }
}

std::unique_ptr<platform::Channel> open_channel(const std::filesystem::path& path, Direction direction) {
  auto channel = attempt("open", [&] {
    return std::make_unique<platform::Channel>(is_standard(path) ? "" : path, direction, check_stop_while_waiting);
  });
  if (channel->is_terminal())
    refuse("it is a terminal; frames {} a pipe or a file", direction == Direction::out ? "go to" : "come from");
  return channel;
}

}  // namespace

Inlet::Inlet(const std::filesystem::path& path) : channel_(open_channel(path, Direction::in)) {}

std::size_t Inlet::read_some(std::span<std::byte> bytes) {
  return attempt("read", [&] { return channel_->read_some(bytes); });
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
  if (is_stdout(path)) {
    channel_ = open_channel("", Direction::out);
  } else if (platform::Channel::is_stream(path)) {
    channel_ = open_channel(path, Direction::out);
  } else {
    file_.emplace(path);
  }
}

bool Outlet::write(std::span<const std::byte> bytes) {
  if (file_) file_->write(bytes);
  return !channel_ || attempt("write", [&] { return channel_->write(bytes); });
}

void Outlet::keep_so_far() {
  if (file_) file_->keep_so_far();
}

void Outlet::commit(bool drops_replaced) {
  if (file_) file_->commit();
  if (file_ && drops_replaced) file_->drop_replaced();
}

}  // namespace wgx::video
