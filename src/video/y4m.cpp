#include "video/y4m.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>

#include "core/file.hpp"
#include "core/strings.hpp"
#include "video/planes.hpp"

namespace wgx::video {
namespace {

// The format has no field for the matrix, and readers pass over any that starts with X.
constexpr std::array<std::string_view, 2> matrix_fields{"XCOLORMATRIX=BT601", "XCOLORMATRIX=BT709"};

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
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() && value >= 0 ? std::optional(value) : std::nullopt;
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

// Square pixels stay square. Others change so that the picture keeps its shape.
std::string resized_aspect(const std::string& field, FrameSize from, FrameSize to) {
  const std::size_t colon = std::min(field.find(':'), field.size() - 1);
  const int wide = number_in(field.substr(1, colon - 1)).value_or(0);
  const int high = number_in(field.substr(colon + 1)).value_or(0);
  // The sides are within a texture's, so these fit.
  const std::uint64_t across = std::uint64_t{1} * wide * from.width * to.height;
  const std::uint64_t down = std::uint64_t{1} * high * from.height * to.width;
  if (wide == high || across == 0 || down == 0) return field;
  const std::uint64_t common = std::gcd(across, down);
  const std::uint64_t factor = common * (std::max(across, down) / common / INT32_MAX + 1);
  return text("A{}:{}", across / factor, down / factor);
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
      // JPEG, which alone has full range, centres all its chroma.
      const bool is_left =
          name == "420mpeg2" || ((pixels == yuv422p || pixels == yuv411p) && format.full_range != true);
      format.siting = name == "420paldv" ? ChromaSiting::top_left : is_left ? ChromaSiting::left : ChromaSiting::center;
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
    if (field.starts_with('I')) header.format.interlaced = field == "It" || field == "Ib" || field == "Im";
    if (field == matrix_fields[0]) header.format.matrix = ColorMatrix::bt601;
    if (field == matrix_fields[1]) header.format.matrix = ColorMatrix::bt709;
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

std::string resized_y4m(std::string_view line, const FrameFormat& format) {
  const FrameFormat before = parse_y4m(line).format;
  const bool has_other_range = Planes(before).full_range != Planes(format).full_range;
  if (before.size == format.size && !has_other_range) return std::string(line);
  std::vector<std::string> fields = fields_of(line);
  std::erase_if(fields, [&](const std::string& field) {
    return std::ranges::count(matrix_fields, field) > 0 || (has_other_range && field.starts_with("XCOLORRANGE="));
  });
  for (std::string& field : fields) {
    if (field.starts_with('W') || field.starts_with('H'))
      field = text("{}{}", field[0], field[0] == 'W' ? format.size.width : format.size.height);
    if (field.starts_with('A')) field = resized_aspect(field, before.size, format.size);
  }
  if (has_other_range) fields.emplace_back(Planes(format).full_range ? "XCOLORRANGE=FULL" : "XCOLORRANGE=LIMITED");
  const ColorMatrix matrix = Planes(format).matrix;
  if (Planes(parse_y4m(join(fields, " ")).format).matrix != matrix)
    fields.emplace_back(matrix_fields.at(static_cast<std::size_t>(matrix)));
  return join(fields, " ");
}

}  // namespace wgx::video
