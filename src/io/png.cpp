// PNG, through libpng. Samples are read as stored: no gamma is applied.
#include <png.h>

#include <cmath>
#include <cstring>

#include "io/formats.hpp"
#include "io/guarded.hpp"

namespace wgx::io {
namespace {

using namespace std::string_view_literals;

// These go on as they are, with any that libpng does not know and that are marked as safe to copy.
constexpr std::string_view plain_chunks =
    "gAMA\0cHRM\0sRGB\0cICP\0mDCV\0cLLI\0tEXt\0zTXt\0iTXt\0tIME\0oFFs\0sCAL\0pCAL\0pHYs\0eXIf\0"sv;
// The keyword, and the empty fields of text that is not compressed.
constexpr std::string_view xmp_start = "XML:com.adobe.xmp\0\0\0\0\0"sv;

png_bytep as_png(std::string_view bytes) { return reinterpret_cast<png_bytep>(const_cast<char*>(bytes.data())); }

// libpng's state, for reading or for writing.
struct Codec {
  explicit Codec(bool writes) : writes(writes) {
    const auto on_error = [](png_structp png, png_const_charp why) {
      static_cast<Guard*>(png_get_error_ptr(png))->escape(why);
    };
    const auto on_warning = [](png_structp, png_const_charp) {};
    png = (writes ? png_create_write_struct : png_create_read_struct)(PNG_LIBPNG_VER_STRING, &guard, on_error,
                                                                      on_warning);
    info = png_create_info_struct(png);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // It would refuse some profiles for sRGB that are in wide use.
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { writes ? png_destroy_write_struct(&png, &info) : png_destroy_read_struct(&png, &info, nullptr); }

  bool writes;
  Guard guard;
  png_structp png = nullptr;
  png_infop info = nullptr;
};

void read_bytes(png_structp png, png_bytep to, std::size_t count) {
  auto& rest = *static_cast<std::span<const std::byte>*>(png_get_io_ptr(png));
  if (count > rest.size()) png_error(png, "the file ends too soon");
  std::memcpy(to, rest.data(), count);
  rest = rest.subspan(count);
}

struct Sink {
  const WriteNext& write;
  std::exception_ptr error;
};

void write_bytes(png_structp png, png_bytep from, std::size_t count) {
  auto& sink = *static_cast<Sink*>(png_get_io_ptr(png));
  try {
    if (!sink.error) sink.write(std::as_bytes(std::span(from, count)));
  } catch (...) {
    sink.error = std::current_exception();  // It must not pass through C.
  }
}

void keep_plain_chunks(png_structp png) {
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_IF_SAFE, nullptr, 0);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, as_png(plain_chunks), plain_chunks.size() / 5);
}

PictureNotes notes_in(png_structp png, png_infop info) {
  PictureNotes notes;
  png_uint_32 size = 0;
  png_bytep data = nullptr;
  png_charp name = nullptr;
  int method = 0;
  if (png_get_iCCP(png, info, &name, &method, &data, &size) != 0) notes.profile.assign(data, data + size);
  png_unknown_chunkp chunks = nullptr;
  const int count = png_get_unknown_chunks(png, info, &chunks);
  for (const png_unknown_chunk& chunk : std::span(chunks, count)) {
    PictureNotes::Extra extra{{chunk.name, chunk.name + 4}, {chunk.data, chunk.data + chunk.size}};
    if (extra.kind == "iTXt" && extra.data.starts_with(xmp_start)) {
      notes.xmp = extra.data.substr(xmp_start.size());
    } else if (extra.kind == "eXIf") {
      // Some writers leave JPEG's prefix on it.
      notes.exif = extra.data.substr(extra.data.starts_with("Exif\0\0"sv) ? 6 : 0);
    } else if (extra.kind == "pHYs" && chunk.size == 9 && chunk.data[8] == PNG_RESOLUTION_METER) {
      const png_const_bytep across = chunk.data;
      const png_const_bytep down = chunk.data + 4;
      notes.pixels_per_metre = {1.0 * png_get_uint_32(across), 1.0 * png_get_uint_32(down)};
    } else {
      notes.png_chunks.push_back(std::move(extra));
    }
  }
  return notes;
}

// It makes no object with a destructor.
void set_notes(png_structp png, png_infop info, const PictureNotes& notes,
               std::span<const PictureNotes::Extra> chunks) {
  // A profile is for grey or for colours, and means nothing for the other.
  const bool has_colours = (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) != 0;
  if (notes.profile.size() >= 20 && notes.profile.compare(16, 4, has_colours ? "RGB " : "GRAY") == 0)
    png_set_iCCP(png, info, "ICC profile", 0, as_png(notes.profile), static_cast<png_uint_32>(notes.profile.size()));
  if (const auto [x, y] = notes.pixels_per_metre; x > 0 && y > 0)
    png_set_pHYs(png, info, std::lround(x), std::lround(y), PNG_RESOLUTION_METER);
  keep_plain_chunks(png);
  for (const auto& [kind, data] : chunks) {
    png_unknown_chunk chunk{{}, as_png(data), data.size(), PNG_HAVE_IHDR};
    std::memcpy(chunk.name, kind.data(), 4);
    png_set_unknown_chunks(png, info, &chunk, 1);
  }
}

void check_png(const Entry& entry) {
  if (entry.dtype != uint8 && entry.dtype != uint16 && entry.dtype != bool_) {
    refuse<DTypeError>("a PNG holds uint8 or uint16, and the tensor is {}; {}", entry.dtype,
                       is_floating(entry.dtype) ? "for values from 0 to 1, save astype(round(x * 255), uint8)"
                                                : "save astype(clip(x, 0, 255), uint8)");
  }
  const Shape& shape = entry.shape;
  const std::int64_t channels = shape.size() == 3 ? shape[2] : 1;
  if (shape.size() < 2 || shape.size() > 3 || shape[0] == 0 || shape[1] == 0 || channels < 1 || channels > 4) {
    refuse<ShapeError>("a PNG holds (height, width) or (height, width, 1 to 4 channels), and the tensor has shape {}",
                       shape);
  }
}

}  // namespace

bool is_animated_png(const InputFile& file) {
  if (file.size() < 8 || !as_text(file.read(0, 4, "the header")).starts_with("\x89PNG")) return false;
  // A chunk is its length, its name, its data and a checksum.
  for (std::uint64_t at = 8; at + 12 <= file.size();) {
    const Bytes head = file.read(at, 12, "a chunk");
    const png_const_bytep bytes = as_png(as_text(head));
    if (as_text(head).substr(4, 4) == "IDAT") break;
    if (as_text(head).substr(4, 4) == "acTL") return true;
    at += std::uint64_t{png_get_uint_32(bytes)} + 12;
  }
  return false;
}

Array read_png(const InputFile& file) {
  constexpr std::string_view failure = "the PNG is cut off or damaged";
  const Bytes bytes = file.read(0, file.size(), "the picture");
  std::span<const std::byte> rest = bytes;
  Codec codec(false);
  png_structp png = codec.png;
  png_infop info = codec.info;
  if (info == nullptr) throw std::bad_alloc();
  codec.guard.run(failure, [&] {
    png_set_read_fn(png, &rest, read_bytes);
    keep_plain_chunks(png);
    png_set_chunk_malloc_max(png, std::max<std::size_t>(bytes.size(), png_get_chunk_malloc_max(png)));
    png_read_info(png, info);
  });
  const std::uint64_t height = png_get_image_height(png, info);
  const std::uint64_t width = png_get_image_width(png, info);
  if (png_get_rowbytes(png, info) > file.size() * max_deflate_ratio / height) {
    refuse("{}: {} bytes cannot hold {} by {} pixels", failure, file.size(), width, height);
  }
  checked_bytes({height, width}, uint8);

  int passes = 0;
  codec.guard.run(failure, [&] {
    png_set_expand(png);
    png_set_swap(png);
    passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
  });
  Array picture{png_get_bit_depth(png, info) == 16 ? uint16 : uint8, {height, width, png_get_channels(png, info)}};
  checked_bytes(picture.shape, picture.type);
  const std::size_t pitch = png_get_rowbytes(png, info);
  for (std::uint64_t step = 0; step < passes * height; ++step) {
    // Memory grows with the rows that are really there.
    if (step < height) picture.bytes.resize((step + 1) * pitch);
    auto* row = reinterpret_cast<png_bytep>(picture.bytes.data() + step % height * pitch);
    codec.guard.run(failure, [&] { png_read_row(png, row, nullptr); });
  }
  codec.guard.run(failure, [&] { png_read_end(png, info); });
  picture.notes = notes_in(png, info);
  picture.has_more_pictures = is_animated_png(file);
  picture.has_trailer = !rest.empty();
  apply_exif(picture);
  return picture;
}

void write_png(const WriteNext& write, const Entry& entry, const PictureNotes& notes) {
  check_png(entry);
  const Shape& shape = entry.shape;
  const std::int64_t channels = shape.size() == 3 ? shape[2] : 1;
  Bytes pixels = entry.fetch();
  if (entry.dtype == bool_) {
    for (std::byte& pixel : pixels) pixel = pixel == std::byte{0} ? pixel : std::byte{255};
  }
  constexpr std::array colours{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
  Codec codec(true);
  if (codec.info == nullptr) throw std::bad_alloc();
  Sink sink{write};
  std::vector<PictureNotes::Extra> chunks = notes.png_chunks;
  if (!notes.exif.empty()) chunks.push_back({"eXIf", notes.exif});
  if (!notes.xmp.empty()) chunks.push_back({"iTXt", std::string(xmp_start) + notes.xmp});
  codec.guard.run("cannot make a PNG", [&] {
    png_set_write_fn(codec.png, &sink, write_bytes, [](png_structp) {});
    png_set_IHDR(codec.png, codec.info, static_cast<png_uint_32>(shape[1]), static_cast<png_uint_32>(shape[0]),
                 entry.dtype == uint16 ? 16 : 8, colours[channels - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    set_notes(codec.png, codec.info, notes, chunks);
    png_write_info(codec.png, codec.info);
    png_set_swap(codec.png);
    for (std::int64_t row = 0; row < shape[0]; ++row)
      png_write_row(codec.png, reinterpret_cast<png_bytep>(&pixels[row * shape[1] * channels * itemsize(entry.dtype)]));
    png_write_end(codec.png, nullptr);
  });
  if (sink.error) std::rethrow_exception(sink.error);
}

}  // namespace wgx::io
