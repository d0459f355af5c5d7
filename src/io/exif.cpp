// Cameras store a picture as the sensor saw it, and note in its Exif data how to turn it.
#include "io/formats.hpp"

namespace wgx::io {

void apply_exif(Array& picture, std::span<const std::byte> exif) {
  const bool big_endian = as_text(exif).starts_with("MM");
  const auto field = [&](std::uint64_t at, std::size_t width) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < width && at + width <= exif.size(); ++i) {
      value = value << 8U | std::to_integer<std::uint64_t>(exif[at + (big_endian ? i : width - 1 - i)]);
    }
    return value;
  };
  constexpr std::uint64_t orientation_tag = 0x112;
  const std::uint64_t directory = field(4, 4);
  for (std::uint64_t i = 0, count = field(directory, 2); i < count; ++i) {
    const std::uint64_t entry = directory + 2 + 12 * i;
    if (field(entry, 2) != orientation_tag) continue;
    const std::uint64_t orientation = field(entry + 8, 2);
    if (orientation < 1 || orientation > 8) return;
    if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) picture.flipped.push_back(0);
    if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) picture.flipped.push_back(1);
    if (orientation >= 5) picture.order = {1, 0, 2};
    return;
  }
}

}  // namespace wgx::io
