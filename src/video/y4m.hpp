// The header line of a YUV4MPEG2 stream.
#pragma once

#include "wgx/frame.hpp"

namespace wgx::video {

inline constexpr std::string_view y4m_magic = "YUV4MPEG2 ";
// Of the stream's header, and of each frame's.
inline constexpr std::size_t max_y4m_line = 4096;

struct Y4mHeader {
  FrameFormat format;
  std::optional<double> fps;
};

// Lines come without their end.
Y4mHeader parse_y4m(std::string_view line);
// With that format's size, and its matrix if the new size would suggest another. All other fields stay as they are.
std::string resized_y4m(std::string_view line, const FrameFormat& format);

}  // namespace wgx::video
