// The two ends of a stream, as bytes: files, pipes, stdin and stdout. Errors do not name them: see about_file().
#pragma once

#include <optional>

#include "core/file.hpp"
#include "platform/channel.hpp"

namespace wgx::video {

// Whether it names stdin or stdout.
inline bool is_standard(const std::filesystem::path& path) { return path.empty() || path == "-"; }
inline bool is_stdout(const std::filesystem::path& output) { return is_standard(output) || output == "/dev/stdout"; }

// It never waits for more than it is asked for, and heeds a stop while it waits.
class Inlet {
 public:
  explicit Inlet(const std::filesystem::path& path);

  // What has been read ahead.
  [[nodiscard]] std::string_view ahead() const { return ahead_; }
  // Reads more of that. False at the end.
  bool read_ahead();
  // Gives how much it filled, which is less only at the end.
  std::size_t fill(std::span<std::byte> bytes);
  // With its end, unless the stream ends first or it is longer than `most`.
  std::string line(std::size_t most);
  [[nodiscard]] const platform::Channel& channel() const { return *channel_; }

 private:
  [[nodiscard]] std::size_t read_some(std::span<std::byte> bytes);

  std::unique_ptr<platform::Channel> channel_;
  std::string ahead_;
};

class Outlet {
 public:
  explicit Outlet(const std::filesystem::path& path);

  // False if nothing reads the pipe any more. The calling thread blocks SIGPIPE.
  bool write(std::span<const std::byte> bytes);
  [[nodiscard]] bool is_file() const { return file_.has_value(); }
  // See OutputFile.
  void keep_so_far();
  void commit(bool drops_replaced);

 private:
  std::optional<OutputFile> file_;
  std::unique_ptr<platform::Channel> channel_;
};

}  // namespace wgx::video
