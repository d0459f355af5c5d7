#include "video/planes.hpp"

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "core/strings.hpp"

namespace wgx {
namespace video {
namespace {

// In the order of PixelFormat.
constexpr std::array all_pixels = std::to_array<Pixels>({{"bgra", 4},
                                                         {"rgba", 4, 0, 0, 0, "rgba64le"},
                                                         {"rgb24", 3, 0, 0, 0, "rgb48le"},
                                                         {"gray", 1, 0, 0, 0, "gray16le"},
                                                         {"ya8", 2, 0, 0, 0, "ya16le"},
                                                         {"yuv420p", 1, 2, 1, 1},
                                                         {"nv12", 1, 2, 1, 1},
                                                         {"yuv411p", 1, 2, 2, 0},
                                                         {"yuv422p", 1, 2, 1, 0},
                                                         {"yuv444p", 1, 2},
                                                         {"yuva444p", 1, 3}});

// Beside 16, which pictures have. Any device can sample float16, which keeps 10 bits and no more.
constexpr int max_bits = 10;
constexpr std::uint64_t max_frame_bytes = (std::uint64_t{1} << 31) - 16;

const Pixels& pixels_of(PixelFormat format) {
  const auto place = static_cast<std::size_t>(format);
  if (place >= all_pixels.size()) fail<ArgumentError>(function, "there is no pixel format {}", place);
  return all_pixels[place];
}

bool can_be_wide(PixelFormat format) { return pixels_of(format).lanes == 1 && format != PixelFormat::nv12; }

}  // namespace

void check_size(FrameSize size) {
  if (size.width < 1 || size.height < 1)
    fail<ArgumentError>(function, "a frame cannot be {}x{}", size.width, size.height);
}

Planes::Planes(const FrameFormat& format)
    : pixels(pixels_of(format.pixels)),
      sample_bytes(format.bits > 8 ? 2 : 1),
      full_range(pixels.lanes > 1 || format.full_range.value_or(!is_yuv())) {
  const auto [width, height] = format.size;
  check_size(format.size);
  const int most_bits = can_be_wide(format.pixels) ? max_bits : 8;
  const bool can_be_deep = !pixels.deep_name.empty();
  if ((format.bits < 8 || format.bits > most_bits) && (format.bits != 16 || !can_be_deep))
    fail<LimitError>(function, "the frames have {} bits, and {} takes from 8 to {}{}", format.bits, pixels.name,
                     most_bits, can_be_deep ? ", or 16" : "");
  if (format.siting > ChromaSiting::top_left)
    fail<ArgumentError>(function, "there is no chroma siting {}", static_cast<int>(format.siting));
  const auto add = [&](std::uint64_t pitch, int shift_y) {
    planes.push_back({samples, pitch, shift_y});
    samples += pitch * ceil_div<std::uint64_t>(height, 1U << shift_y);
  };
  add(static_cast<std::uint64_t>(width) * pixels.lanes, 0);
  const auto chroma_width = ceil_div<std::uint64_t>(width, 1U << pixels.shift_x);
  if (format.pixels == PixelFormat::nv12) {
    add(2 * chroma_width, 1);
    planes.push_back({planes[1].start + 1, planes[1].pitch, 1});
  } else {
    for (int i = 0; i < pixels.more_planes; ++i) add(chroma_width, pixels.shift_y);
  }
  if (samples > max_frame_bytes / sample_bytes)
    fail<LimitError>(function, "a {}x{} {} frame is over the limit of {} bytes", width, height, format.name(),
                     max_frame_bytes);

  // Full range comes from JPEG, which has one matrix for every size.
  const bool is_high_definition = is_yuv() && !full_range && (width >= 1280 || height > 576);
  matrix = format.matrix.value_or(is_high_definition ? ColorMatrix::bt709 : ColorMatrix::bt601);
  if (matrix != ColorMatrix::bt601 && matrix != ColorMatrix::bt709)
    fail<ArgumentError>(function, "there is no colour matrix {}", static_cast<int>(matrix));
  weights = matrix == ColorMatrix::bt709 ? std::array{0.2126, 0.7152, 0.0722} : std::array{0.299, 0.587, 0.114};
}

}  // namespace video

FrameFormat FrameFormat::named(std::string_view name, FrameSize size) {
  std::vector<std::string> known;
  for (std::size_t i = 0; i < video::all_pixels.size(); ++i) {
    FrameFormat format{size, static_cast<PixelFormat>(i)};
    known.push_back(format.name());
    if (!name.empty() && name == video::all_pixels.at(i).deep_name) return {size, format.pixels, 16};
    for (; format.bits <= (video::can_be_wide(format.pixels) ? video::max_bits : 8); ++format.bits) {
      if (format.name() == name || format.name() == text("{}le", name)) return format;
    }
  }
  fail<ArgumentError>(video::function,
                      "there is no format {}; there are {}, and deeper ones such as yuv420p10le and rgb48le",
                      quote(name), join(known));
}

std::string FrameFormat::name() const {
  const video::Pixels& own = video::pixels_of(pixels);
  if (bits == 16 && !own.deep_name.empty()) return std::string(own.deep_name);
  return bits == 8 ? std::string(own.name) : text("{}{}le", own.name, bits);
}

std::size_t FrameFormat::bytes() const {
  const video::Planes planes(*this);
  return planes.samples * planes.sample_bytes;
}

}  // namespace wgx
