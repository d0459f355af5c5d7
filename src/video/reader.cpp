#include "video/reader.hpp"

#include "core/strings.hpp"
#include "video/planes.hpp"
#include "video/y4m.hpp"

namespace wgx::video {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t max_picture_bytes = std::size_t{1} << 30;

// A stream's first bytes, where ? stands for any, and * for one of JPEG's markers.
struct Magic {
  std::string_view start;
  Container container;  // Raw for one that wgx cannot decode.
  // Whether raw frames could well start like this.
  bool is_weak;
};

constexpr std::array magics = std::to_array<Magic>({{y4m_magic, Container::y4m, false},
                                                    {"\x89PNG\r\n\x1a\n", Container::png, false},
                                                    {"\xff\xd8\xff???JFIF", Container::jpeg, false},
                                                    {"\xff\xd8\xff???Exif", Container::jpeg, false},
                                                    {"\xff\xd8\xff\xfe??Lavc", Container::jpeg, false},
                                                    {"\xff\xd8\xff*", Container::jpeg, true},
                                                    {"\0\0??ftyp"sv, Container::raw, false},
                                                    {"RIFF????AVI ", Container::raw, false},
                                                    {"RIFF????WEBP", Container::raw, false},
                                                    {"\x1a\x45\xdf\xa3", Container::raw, true},
                                                    {"GIF8?a", Container::raw, true},
                                                    {"OggS\0"sv, Container::raw, true},
                                                    {"nut/multimedia", Container::raw, false}});

}  // namespace

FrameFormat raw_format(const StreamOptions& options) {
  FrameFormat format =
      FrameFormat::named(options.format.empty() ? "bgra" : options.format, options.size.value_or(FrameSize()));
  format.matrix = options.matrix;
  format.full_range = options.full_range;
  return format;
}

FrameReader::FrameReader(const std::filesystem::path& path, const StreamOptions& options)
    : name(is_standard(path) ? "stdin" : path),
      format(raw_format(options)),
      inlet_(about_file(function, name, [&] { return Inlet(path); })) {
  about_file(function, name, [&] {
    container = recognise(options.size || !options.format.empty());
    if (container == Container::y4m) {
      header = inlet_.line(max_y4m_line);
      if (!header.ends_with('\n')) refuse("its y4m header is cut off, or longer than {} bytes", max_y4m_line);
      header.pop_back();
      const Y4mHeader parsed = parse_y4m(header);
      std::tie(format, fps) = std::tie(parsed.format, parsed.fps);
    } else if (container != Container::raw) {
      read_picture();
    }
    if (options.matrix) format.matrix = options.matrix;
    static_cast<void>(format.bytes());
  });
}

Container FrameReader::recognise(bool raw_is_likely) {
  const auto agree = [](char wanted, char given) {
    return wanted == '*' ? static_cast<unsigned char>(given + 1) > 0xc0 : wanted == '?' || wanted == given;
  };
  // With tiny raw frames, the first must not wait for the second.
  const std::size_t enough = format.bytes();
  bool more = true;
  for (const auto& [start, kind, is_weak] : magics) {
    const auto matched = [&, start = start] {
      return std::ranges::mismatch(start, inlet_.ahead(), agree).in1 - start.begin();
    };
    if (is_weak && raw_is_likely) continue;
    while (more && matched() == std::ssize(inlet_.ahead()) && inlet_.ahead().size() < std::min(start.size(), enough))
      more = inlet_.read_ahead();
    if (matched() < std::ssize(start)) continue;
    if (kind == Container::raw)
      refuse("wgx cannot decode this kind of file; pipe it through `ffmpeg -i FILE -f yuv4mpegpipe -`");
    return kind;
  }
  return Container::raw;
}

void FrameReader::read_picture() {
  while (inlet_.read_ahead()) {
    if (inlet_.ahead().size() > max_picture_bytes)
      refuse<LimitError>("the picture is over the limit of {} bytes", max_picture_bytes);
  }
  const std::string_view bytes = inlet_.ahead();
  const bool has_another = container == Container::png
                               ? bytes.find("IEND\xae\x42\x60\x82\x89PNG") != std::string_view::npos
                               : bytes.find(text("\xff\xd9{}", bytes.substr(0, 20))) != std::string_view::npos;
  const InputFile file(std::as_bytes(std::span(bytes)));
  const io::Array stored = container == Container::png ? io::read_png(file) : io::read_jpeg(file);
  // A phone's further pictures are previews and maps of the first. Any others are frames.
  holds_more = stored.has_more_pictures || stored.has_trailer;
  if (container == Container::png ? has_another || stored.has_more_pictures : has_another && !stored.has_more_pictures)
    refuse("it holds several pictures, of which only the first would be filtered; send video as y4m or raw frames");
  notes = io::notes_to_pass_on(stored);
  const Tensor upright = io::to_tensor(stored, "cpu");
  constexpr std::array by_channels{PixelFormat::gray, PixelFormat::gray_alpha, PixelFormat::rgb24, PixelFormat::rgba};
  format = {{static_cast<int>(upright.shape(1)), static_cast<int>(upright.shape(0))},
            by_channels.at(upright.shape(2) - 1),
            upright.dtype() == uint16 ? 16 : 8};
  frame.resize(stored.bytes.size());
  detail::to_host(upright, frame.data(), upright.size(), upright.dtype(), "filter");
}

bool FrameReader::next() {
  const bool is_picture = container == Container::png || container == Container::jpeg;
  const bool found = is_picture ? count == 0 : about_file(function, name, [&] { return read_frame(); });
  count += found ? 1 : 0;
  return found;
}

bool FrameReader::read_frame() {
  if (inlet_.ahead().empty() && !inlet_.read_ahead()) return false;
  if (container == Container::y4m) {
    frame_header = inlet_.line(max_y4m_line);
    const bool is_cut = !frame_header.ends_with('\n') && frame_header.size() <= max_y4m_line;
    const bool is_marker =
        frame_header == "FRAME\n" || (frame_header.starts_with("FRAME ") && frame_header.ends_with('\n'));
    if (!is_cut && !is_marker)
      refuse("after {} frames it has {} in place of FRAME; the size may be wrong", count, quote(frame_header));
  }
  frame.resize(format.bytes());
  const std::size_t filled = inlet_.fill(frame);
  if (filled == frame.size()) return true;
  refuse("it is cut off after {} whole frame{}: {} bytes were left, and a {}x{} {} frame has {}; the size may be wrong",
         count, count == 1 ? "" : "s", filled > 0 ? filled : frame_header.size(), format.size.width, format.size.height,
         format.name(), frame.size());
}

}  // namespace wgx::video
