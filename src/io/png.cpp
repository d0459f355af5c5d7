// PNG, through libpng. Samples are read as stored: no gamma is applied.
#include <png.h>

#include <cstring>

#include "io/formats.hpp"
#include "io/guarded.hpp"

namespace wgx::io {
namespace {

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

}  // namespace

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
  png_uint_32 exif_size = 0;
  png_bytep exif = nullptr;
  if (png_get_eXIf_1(png, info, &exif_size, &exif) != 0) apply_exif(picture, std::as_bytes(std::span(exif, exif_size)));
  return picture;
}

void write_png(const WriteNext& write, const Entry& entry) {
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
  Bytes pixels = entry.fetch();
  if (entry.dtype == bool_) {
    for (std::byte& pixel : pixels) pixel = pixel == std::byte{0} ? pixel : std::byte{255};
  }
  constexpr std::array colours{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
  Codec codec(true);
  if (codec.info == nullptr) throw std::bad_alloc();
  Sink sink{write};
  codec.guard.run("cannot make a PNG", [&] {
    png_set_write_fn(codec.png, &sink, write_bytes, [](png_structp) {});
    png_set_IHDR(codec.png, codec.info, static_cast<png_uint_32>(shape[1]), static_cast<png_uint_32>(shape[0]),
                 entry.dtype == uint16 ? 16 : 8, colours[channels - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(codec.png, codec.info);
    png_set_swap(codec.png);
    for (std::int64_t row = 0; row < shape[0]; ++row)
      png_write_row(codec.png, reinterpret_cast<png_bytep>(&pixels[row * shape[1] * channels * itemsize(entry.dtype)]));
    png_write_end(codec.png, nullptr);
  });
  if (sink.error) std::rethrow_exception(sink.error);
}

}  // namespace wgx::io
