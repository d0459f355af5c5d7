// A private pipe between another program's pipe and memory. Linux locks a pipe while either side copies, so the two
// programs take turns. Moving pages to or from a second pipe copies nothing, and lets both copy at once.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace wgx::platform {

class Relay {
 public:
  // The descriptor outlives it. Unless that is a pipe on Linux, bytes go straight through.
  explicit Relay(int descriptor);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() { close_pipe(); }

  // As the system's calls. What write() leaves unwritten must be the next call's bytes.
  std::ptrdiff_t read(std::span<std::byte> bytes);
  std::ptrdiff_t write(std::span<const std::byte> bytes);

 private:
  [[nodiscard]] bool is_worth_it(std::size_t bytes) const;
  // Closes the private pipe if the system will not do that, as in some sandboxes.
  std::ptrdiff_t move_pages(int from, int to, std::size_t bytes);
  void close_pipe();

  int descriptor_;
  // To read, and to write.
  std::array<int, 2> pipe_{-1, -1};
  // What write() has put there, and has yet to move on.
  std::size_t held_ = 0;
};

}  // namespace wgx::platform
