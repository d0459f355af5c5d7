/// How a video frame lies in memory.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "wgx/detail/api.hpp"

namespace wgx {

/// As in ffmpeg, where gray_alpha is "ya8". Rows have no padding, and chroma sizes are rounded up.
enum class PixelFormat : std::uint8_t {
  bgra,
  rgba,
  rgb24,
  gray,
  gray_alpha,
  yuv420p,
  nv12,
  yuv411p,
  yuv422p,
  yuv444p,
  yuva444p,
};

enum class ColorMatrix : std::uint8_t { bt601, bt709 };

/// Where a chroma sample lies among the pixels that it covers.
enum class ChromaSiting : std::uint8_t { center, left, top_left };

struct FrameSize {
  int width = 1920;
  int height = 1080;

  friend bool operator==(const FrameSize&, const FrameSize&) = default;
};

struct WGX_API FrameFormat {
  FrameSize size{};
  PixelFormat pixels = PixelFormat::bgra;
  /// 8; 9 or 10 for gray and planar YUV, in the low bits of little-endian 16-bit words; or 16 for gray, gray_alpha,
  /// rgb24 and rgba, which ffmpeg then calls gray16le, ya16le, rgb48le and rgba64le.
  int bits = 8;
  /// By default bt709 for YUV in limited range that is at least 1280 wide or over 576 high, else bt601.
  std::optional<ColorMatrix> matrix{};
  /// By default YUV is in limited range (16 to 235), and gray in full range. RGB always is.
  std::optional<bool> full_range{};
  ChromaSiting siting = ChromaSiting::center;
  /// Whether the even rows and the odd ones are two pictures.
  bool interlaced = false;

  /// From ffmpeg's name for the pixels and bits, such as "nv12" or "yuv420p10le".
  static FrameFormat named(std::string_view name, FrameSize size = {});
  [[nodiscard]] std::string name() const;
  /// Of one frame.
  [[nodiscard]] std::size_t bytes() const;
};

}  // namespace wgx
