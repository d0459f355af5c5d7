// Where a format's samples lie.
#pragma once

#include <array>
#include <vector>

#include "wgx/frame.hpp"

namespace wgx::video {

// What errors call all of this.
inline constexpr std::string_view function = "filter";

struct Pixels {
  std::string_view name;
  int lanes;  // Samples for each pixel in the first plane.
  // How many of Cb, Cr and alpha follow it.
  int more_planes = 0;
  int shift_x = 0;  // A chroma sample covers 2^shift pixels.
  int shift_y = 0;
  // With 16 bits. Empty if it cannot have them.
  std::string_view deep_name{};
};

// One channel after the first plane's, or all of those. Sizes are in samples.
struct Plane {
  std::uint64_t start;
  std::uint64_t pitch;
  int shift_y;
};

struct Planes {
  // Raises if the format cannot be.
  explicit Planes(const FrameFormat& format);

  [[nodiscard]] bool is_yuv() const { return pixels.more_planes > 0; }

  Pixels pixels;
  std::vector<Plane> planes;
  std::uint64_t samples = 0;
  std::uint64_t sample_bytes;
  bool full_range;
  ColorMatrix matrix = ColorMatrix::bt601;
  // The shares of red, green and blue in luma.
  std::array<double, 3> weights{};
};

// Raises unless both sides are positive.
void check_size(FrameSize size);

}  // namespace wgx::video
