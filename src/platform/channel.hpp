// A file, a pipe or a standard stream that is read or written from start to end.
#pragma once

#include <filesystem>
#include <span>

#include "platform/relay.hpp"

namespace wgx::platform {

// Failures raise std::system_error.
class Channel {
 public:
  enum class Direction : bool { in, out };

  // An empty path means stdin or stdout. Opening and reading call `while_waiting` now and then, which may throw.
  Channel(const std::filesystem::path& path, Direction direction, void (*while_waiting)());

  [[nodiscard]] bool is_terminal() const;
  [[nodiscard]] bool is_plain_file() const;
  [[nodiscard]] bool is(const std::filesystem::path& path) const;

  // Waits for at least one byte. Gives 0 at the end.
  std::size_t read_some(std::span<std::byte> bytes);
  // False if nothing reads the pipe any more: see block_broken_pipe_signal().
  bool write(std::span<const std::byte> bytes);

 private:
  struct Descriptor {
    explicit Descriptor(int number);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();
    const int number;
  };

  void (*while_waiting_)();
  Descriptor descriptor_;
  Relay relay_;
};

}  // namespace wgx::platform
