// A file, a pipe or a standard stream that is read or written from start to end.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

namespace wgx::platform {

// Failures raise std::system_error.
class Channel {
 public:
  enum class Direction : bool { in, out };

  // An empty path means stdin or stdout. Opening and reading call `while_waiting` now and then, which may throw.
  Channel(const std::filesystem::path& path, Direction direction, void (*while_waiting)());
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  // Whether that names a pipe or a device.
  static bool is_stream(const std::filesystem::path& path);

  [[nodiscard]] bool is_terminal() const;
  [[nodiscard]] bool is_plain_file() const;
  // The path may be /dev/stdout on any system.
  [[nodiscard]] bool is(const std::filesystem::path& path) const;

  // Waits for at least one byte. Gives 0 at the end.
  std::size_t read_some(std::span<std::byte> bytes);
  // False if nothing reads the pipe any more: see block_broken_pipe_signal().
  bool write(std::span<const std::byte> bytes);

 private:
  struct Handle;

  void (*while_waiting_)();
  std::unique_ptr<Handle> handle_;
};

}  // namespace wgx::platform
