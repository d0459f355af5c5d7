// Waiting for frames and writing them, on a thread of its own.
#pragma once

#include <thread>

#include "video/reader.hpp"

namespace wgx::video {

class FrameWriter {
 public:
  // Opens the output, which is then empty.
  explicit FrameWriter(const std::filesystem::path& path);
  FrameWriter(const FrameWriter&) = delete;
  FrameWriter& operator=(const FrameWriter&) = delete;
  // Drops the frames that wait, and a file that was not committed.
  ~FrameWriter();

  // Raises if the output's name promises a kind of file that cannot hold the input. A recording's file appears with its
  // first frame, and keeps each whole one.
  void start(const FrameReader& input, const FrameFormat& format, bool is_recording);
  // Waits while a few are queued.
  void add(std::string header, PendingFrame frame);
  // Stops when no more can be written.
  [[nodiscard]] std::stop_token ended() const;
  // Waits for all that can be written, and gives their number. Raises the thread's error.
  std::uint64_t finish();
  void commit(bool drops_replaced);

 private:
  struct Shared;

  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace wgx::video
