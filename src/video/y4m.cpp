#include "video/y4m.hpp"

#include <algorithm>
#include <charconv>

#include "core/file.hpp"
#include "core/strings.hpp"

namespace wgx::video {
namespace {

// Some are empty, where spaces repeat.
std::vector<std::string> fields_of(std::string_view line) {
  std::vector<std::string> fields(1);
  for (const char c : line) {
    if (c == ' ') {
      fields.emplace_back();
    } else {
      fields.back() += c;
    }
  }
  return fields;
}

std::optional<int> number_in(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() && value >= 0 ? std::optional(value) : std::nullopt;
}

int side(const std::string& field) {
  const int value = number_in(std::string_view(field).substr(1)).value_or(0);
  if (value == 0) refuse("its y4m header has {}, which is no size", quote(field));
  return value;
}

std::optional<double> rate(std::string_view field) {
  const std::size_t colon = field.find(':');
  const std::optional<int> frames = number_in(field.substr(1, colon - 1));
  const std::optional<int> seconds = colon < field.size() ? number_in(field.substr(colon + 1)) : 1;
  if (!frames || !seconds) refuse("its y4m header has {}, which is no frame rate", quote(field));
  return *frames > 0 && *seconds > 0 ? std::optional(static_cast<double>(*frames) / *seconds) : std::nullopt;
}

void set_colors(std::string tag, FrameFormat& format) {
  using enum PixelFormat;
  tag = lowercase(std::move(tag));
  constexpr std::array kinds = std::to_array<std::pair<std::string_view, PixelFormat>>({{"420", yuv420p},
                                                                                        {"420jpeg", yuv420p},
                                                                                        {"420mpeg2", yuv420p},
                                                                                        {"420paldv", yuv420p},
                                                                                        {"411", yuv411p},
                                                                                        {"422", yuv422p},
                                                                                        {"444", yuv444p},
                                                                                        {"444alpha", yuva444p},
                                                                                        {"mono", gray}});
  for (const auto& [name, pixels] : kinds) {
    if (!tag.starts_with(name)) continue;
    std::string_view depth = std::string_view(tag).substr(name.size());
    if (depth.starts_with('p')) depth.remove_prefix(1);
    if (const std::optional<int> bits = tag == name ? 8 : number_in(depth)) {
      format.pixels = pixels;
      format.bits = *bits;
      return;
    }
  }
  refuse("its y4m header has the colour tag {}; wgx reads 420, 411, 422, 444, 444alpha and mono", quote(tag));
}

}  // namespace

Y4mHeader parse_y4m(std::string_view line) {
  Y4mHeader header{{.size = {0, 0}}, {}};
  std::string colors;
  std::string older_colors = "420";  // Before there was a C field.
  for (const std::string& field : fields_of(line)) {
    if (field.starts_with('W')) header.format.size.width = side(field);
    if (field.starts_with('H')) header.format.size.height = side(field);
    if (field.starts_with('F')) header.fps = rate(field);
    if (field.starts_with('C')) colors = field.substr(1);
    if (field.starts_with("XYSCSS=")) older_colors = field.substr(field.find('=') + 1);
    if (field == "XCOLORRANGE=FULL" || field == "XCOLORRANGE=LIMITED")
      header.format.full_range = field.ends_with("FULL");
  }
  if (header.format.size.width == 0 || header.format.size.height == 0)
    refuse("its y4m header lacks the width or the height");
  set_colors(colors.empty() ? older_colors : colors, header.format);
  return header;
}

std::string resized_y4m(std::string_view line, FrameSize size) {
  std::vector<std::string> fields = fields_of(line);
  for (std::string& field : fields) {
    if (field.starts_with('W') || field.starts_with('H'))
      field = text("{}{}", field[0], field[0] == 'W' ? size.width : size.height);
  }
  return join(fields, " ");
}

}  // namespace wgx::video
