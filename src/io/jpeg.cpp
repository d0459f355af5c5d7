// JPEG, through libjpeg.
#include <cstdio>
// jpeglib.h needs FILE.
#include <jpeglib.h>
// And this needs jpeglib.h.
#include <jerror.h>

#include <algorithm>
#include <cmath>

#include "io/formats.hpp"
#include "io/guarded.hpp"

namespace wgx::io {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view failure = "the JPEG is cut off or damaged";

constexpr int exif_marker = JPEG_APP0 + 1;     // And XMP's.
constexpr int profile_marker = JPEG_APP0 + 2;  // And that of further pictures.
constexpr int adobe_marker = JPEG_APP0 + 14;   // It tells how the pixels are coded.
constexpr std::string_view exif_start = "Exif\0\0"sv;
constexpr std::string_view xmp_start = "http://ns.adobe.com/xap/1.0/\0"sv;
constexpr double inches_per_metre = 1 / 0.0254;

void on_error(j_common_ptr state) {
  std::array<char, JMSG_LENGTH_MAX> why{};
  state->err->format_message(state, why.data());
  static_cast<Guard*>(state->client_data)->is_out_of_memory = state->err->msg_code == JERR_OUT_OF_MEMORY;
  static_cast<Guard*>(state->client_data)->escape(why.data());
}

// libjpeg only warns of lost data, and fills in grey. Some warnings lose nothing, and real cameras cause them.
void on_message(j_common_ptr state, int level) {
  const int code = state->err->msg_code;
  const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                        code == JWRN_NOT_SEQUENTIAL || code == JWRN_BOGUS_ICC;
  if (level < 0 && !harmless) on_error(state);
}

template <class State>
struct Codec {
  Codec() {
    state.err = jpeg_std_error(&errors);
    errors.error_exit = on_error;
    errors.emit_message = on_message;
    state.client_data = &guard;
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }

  Guard guard;
  jpeg_error_mgr errors{};
  State state{};
};

// Files store the four inks inverted, as Photoshop wrote them.
void inks_to_rgb(Array& picture) {
  Bytes& bytes = picture.bytes;
  for (std::size_t pixel = 0; pixel < bytes.size() / 4; ++pixel) {
    const auto white = std::to_integer<unsigned>(bytes[4 * pixel + 3]);
    for (std::size_t c = 0; c < 3; ++c) {
      bytes[3 * pixel + c] =
          static_cast<std::byte>((std::to_integer<unsigned>(bytes[4 * pixel + c]) * white + 127) / 255);
    }
  }
  bytes.resize(bytes.size() / 4 * 3);
  picture.shape[2] = 3;
}

void read_notes(Codec<jpeg_decompress_struct>& decoder, Array& picture) {
  PictureNotes& notes = picture.notes;
  for (const jpeg_marker_struct* marker = decoder.state.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data = as_text(std::as_bytes(std::span(marker->data, marker->data_length)));
    if (marker->marker == profile_marker) {
      picture.has_more_pictures = picture.has_more_pictures || data.starts_with("MPF\0"sv);
    } else if (marker->marker == exif_marker && data.starts_with(xmp_start)) {
      notes.xmp = data.substr(xmp_start.size());
    } else if (marker->marker == exif_marker && data.starts_with("Exif") && data.size() > exif_start.size()) {
      if (notes.exif.empty()) notes.exif = data.substr(exif_start.size());
    } else {
      notes.jpeg_segments.push_back({std::string(1, static_cast<char>(marker->marker)), std::string(data)});
    }
  }
  JOCTET* profile = nullptr;
  unsigned size = 0;
  decoder.guard.run(failure, [&] { jpeg_read_icc_profile(&decoder.state, &profile, &size); });
  const std::unique_ptr<JOCTET, void (*)(void*)> owner(profile, std::free);
  // It starts with its length, after which some writers pad it.
  const std::size_t length = size < 4 ? 0 : (profile[0] << 24U) | (profile[1] << 16U) | (profile[2] << 8U) | profile[3];
  notes.profile.assign(profile, profile + (length > 0 && length < size ? length : size));
  const double scale = decoder.state.density_unit == 1 ? inches_per_metre : decoder.state.density_unit == 2 ? 100 : 0;
  notes.pixels_per_metre = {scale * decoder.state.X_density, scale * decoder.state.Y_density};
}

// libjpeg's own memory destination leaks after an error.
struct Destination : jpeg_destination_mgr {
  // NOLINTNEXTLINE(*-member-init): it misses this one.
  Destination() : jpeg_destination_mgr() {
    init_destination = [](j_compress_ptr state) { grow(state); };
    empty_output_buffer = grow;
    term_destination = [](j_compress_ptr) {};
  }

  static boolean grow(j_compress_ptr state) {
    auto& self = *static_cast<Destination*>(state->dest);
    const std::size_t full = self.bytes.size();
    try {
      self.bytes.resize(2 * full + 4096);
    } catch (const std::bad_alloc&) {
      self.bytes.clear();
    }
    if (self.bytes.empty()) ERREXIT1(state, JERR_OUT_OF_MEMORY, 0);
    self.next_output_byte = &self.bytes[full];
    self.free_in_buffer = self.bytes.size() - full;
    return TRUE;
  }

  std::vector<JOCTET> bytes;
};

const JOCTET* as_jpeg(const std::string& bytes) { return reinterpret_cast<const JOCTET*>(bytes.data()); }

}  // namespace

Array read_jpeg(const InputFile& file) {
  const Bytes bytes = file.read(0, file.size(), "the picture");
  Codec<jpeg_decompress_struct> decoder;
  jpeg_decompress_struct* state = &decoder.state;
  decoder.guard.run(failure, [&] {
    jpeg_create_decompress(state);
    jpeg_mem_src(state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    for (int marker = exif_marker; marker <= JPEG_APP0 + 15; ++marker)
      jpeg_save_markers(state, marker == adobe_marker ? JPEG_COM : marker, 0xffff);
    jpeg_read_header(state, TRUE);
    jpeg_calc_output_dimensions(state);
  });
  Array picture{uint8, {state->output_height, state->output_width, state->output_components}};
  // Each block of 8 by 8 pixels takes at least a bit.
  if (std::uint64_t{state->output_height} * state->output_width / 64 > 8 * file.size()) {
    refuse("{}: {} bytes cannot hold {} by {} pixels", failure, file.size(), state->output_width, state->output_height);
  }
  checked_bytes(picture.shape, picture.type);
  read_notes(decoder, picture);
  apply_exif(picture);

  decoder.guard.run(failure, [&] { jpeg_start_decompress(state); });
  const std::size_t pitch = picture.shape[1] * picture.shape[2];
  while (state->output_scanline < state->output_height) {
    picture.bytes.resize((state->output_scanline + 1) * pitch);
    auto* row = reinterpret_cast<JSAMPROW>(picture.bytes.data() + state->output_scanline * pitch);
    decoder.guard.run(failure, [&] { jpeg_read_scanlines(state, &row, 1); });
  }
  std::string_view rest = as_text(std::span(bytes).last(std::min(bytes.size(), state->src->bytes_in_buffer)));
  if (state->unread_marker != JPEG_EOI && jpeg_input_complete(state) == FALSE)
    rest.remove_prefix(std::min(rest.find("\xff\xd9"), rest.size()));
  picture.has_trailer = rest.find_first_not_of("\xff\xd9\0\r\n"sv) != std::string_view::npos;
  if (state->out_color_space == JCS_CMYK) inks_to_rgb(picture);
  return picture;
}

void write_jpeg(const WriteNext& write, const Entry& entry, const PictureNotes& notes) {
  constexpr int quality = 95;
  Bytes pixels = entry.fetch();
  const std::int64_t channels = entry.shape[2];
  if (channels == 2) {
    for (std::size_t i = 0; i < pixels.size() / 2; ++i) pixels[i] = pixels[2 * i];
  }
  std::vector<PictureNotes::Extra> segments;
  for (const auto& [start, data] : {std::pair(exif_start, notes.exif), {xmp_start, notes.xmp}}) {
    if (!data.empty()) segments.push_back({std::string(1, static_cast<char>(exif_marker)), std::string(start) + data});
  }
  segments.insert(segments.end(), notes.jpeg_segments.begin(), notes.jpeg_segments.end());
  if (std::ranges::any_of(segments, [](const auto& segment) { return segment.data.size() > 65533; }))
    refuse("a JPEG cannot hold so much Exif or XMP data; write a PNG");
  Destination file;
  Codec<jpeg_compress_struct> encoder;
  jpeg_compress_struct* state = &encoder.state;
  encoder.guard.run("cannot make a JPEG", [&] {
    jpeg_create_compress(state);
    state->dest = &file;
    state->image_height = static_cast<JDIMENSION>(entry.shape[0]);
    state->image_width = static_cast<JDIMENSION>(entry.shape[1]);
    state->input_components = channels == 2 ? 1 : static_cast<int>(channels);
    state->in_color_space = channels < 3 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_EXT_RGBX;
    jpeg_set_defaults(state);
    jpeg_set_quality(state, quality, TRUE);
    state->comp_info[0].h_samp_factor = state->comp_info[0].v_samp_factor = 1;  // Chroma keeps its size.
    if (const auto [x, y] = notes.pixels_per_metre; x > 0 && y > 0) {
      state->density_unit = 1;
      state->X_density = static_cast<UINT16>(std::clamp(std::lround(x / inches_per_metre), 1L, 65535L));
      state->Y_density = static_cast<UINT16>(std::clamp(std::lround(y / inches_per_metre), 1L, 65535L));
    }
    jpeg_start_compress(state, TRUE);
    for (const auto& [kind, data] : segments)
      jpeg_write_marker(state, static_cast<unsigned char>(kind[0]), as_jpeg(data), static_cast<unsigned>(data.size()));
    if (!notes.profile.empty())
      jpeg_write_icc_profile(state, as_jpeg(notes.profile), static_cast<unsigned>(notes.profile.size()));
    for (std::int64_t y = 0; y < entry.shape[0]; ++y) {
      auto* row = reinterpret_cast<JSAMPROW>(&pixels[y * entry.shape[1] * state->input_components]);
      jpeg_write_scanlines(state, &row, 1);
    }
    jpeg_finish_compress(state);
  });
  write(std::as_bytes(std::span(file.bytes).first(file.bytes.size() - file.free_in_buffer)));
}

}  // namespace wgx::io
