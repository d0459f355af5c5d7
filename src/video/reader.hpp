// Frames from a stream of any kind.
#pragma once

#include "io/formats.hpp"
#include "video/ends.hpp"
#include "wgx/filter.hpp"

namespace wgx::video {

enum class Container : std::uint8_t { raw, y4m, png, jpeg };

// The format that the options give to raw frames.
FrameFormat raw_format(const StreamOptions& options);

class FrameReader {
 public:
  // Waits for enough of the stream to tell what it is.
  FrameReader(const std::filesystem::path& path, const StreamOptions& options);

  // False at the end. Raises if that is inside a frame.
  bool next();

  // Before next().
  [[nodiscard]] bool is_empty() const { return inlet_.ahead().empty() && container == Container::raw; }
  [[nodiscard]] bool is_plain_file() const { return inlet_.channel().is_plain_file(); }
  [[nodiscard]] bool is(const std::filesystem::path& path) const { return inlet_.channel().is(path); }

  const std::filesystem::path name;
  Container container = Container::raw;
  FrameFormat format;
  std::optional<double> fps;
  // For y4m: the stream's first line, without its end, and the frame's, with it.
  std::string header;
  std::string frame_header;
  // For a picture.
  io::PictureNotes notes;
  bool holds_more = false;  // Than that picture.
  Bytes frame;
  std::uint64_t count = 0;

 private:
  Container recognise(bool raw_is_likely);
  void read_picture();
  bool read_frame();

  Inlet inlet_;
};

}  // namespace wgx::video
