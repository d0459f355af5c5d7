// Cameras store a picture as the sensor saw it, and note in its Exif data how to turn it.
#include <algorithm>

#include "io/formats.hpp"

namespace wgx::io {
namespace {

constexpr std::uint64_t orientation_tag = 0x112;
constexpr std::uint64_t thumbnail_tag = 0x201;
constexpr std::uint64_t thumbnail_bytes_tag = 0x202;

// Directories of 12-byte entries. Whatever lies past the end reads as 0.
class Tiff {
 public:
  explicit Tiff(std::string& data) : bytes_(data) {}

  [[nodiscard]] std::uint64_t get(std::uint64_t at, std::size_t width) const {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < width && at + width <= bytes_.size(); ++i)
      value = value << 8U | static_cast<unsigned char>(bytes_[at + (is_big_endian() ? i : width - 1 - i)]);
    return value;
  }
  // To a number below 256.
  void set(std::uint64_t at, std::uint64_t width, char value) {
    if (width == 0 || at + width > bytes_.size()) return;
    std::fill_n(&bytes_[at], width, '\0');
    bytes_[is_big_endian() ? at + width - 1 : at] = value;
  }

  [[nodiscard]] std::uint64_t first_directory() const { return get(4, 4); }
  // Where the offset of the next one lies.
  [[nodiscard]] std::uint64_t link_after(std::uint64_t directory) const {
    return directory + 2 + 12 * get(directory, 2);
  }
  // Where that tag's value lies, or the end.
  [[nodiscard]] std::uint64_t find(std::uint64_t directory, std::uint64_t tag) const {
    for (std::uint64_t entry = directory + 2; directory != 0 && entry < link_after(directory); entry += 12) {
      if (get(entry, 2) == tag) return entry + 8;
    }
    return bytes_.size();
  }

 private:
  [[nodiscard]] bool is_big_endian() const { return bytes_[0] == 'M'; }

  std::span<char> bytes_;
};

// Makers' notes and Photoshop's segment hold theirs as whole JPEG files.
void blank_inner_jpegs(std::string& data) {
  for (const std::string_view start : {"\xff\xd8\xff\xdb", "\xff\xd8\xff\xe0", "\xff\xd8\xff\xe1", "\xff\xd8\xff\xed",
                                       "\xff\xd8\xff\xee", "\xff\xd8\xff\xc4"}) {
    for (std::size_t at = data.find(start); at != std::string::npos; at = data.find(start, at))
      std::fill_n(&data[at], std::min(data.find("\xff\xd9", at), data.size()) - at, '\0');
  }
}

// They would show what the new picture may have hidden.
void remove_previews(PictureNotes& notes) {
  Tiff tiff(notes.exif);
  const std::uint64_t link = tiff.link_after(tiff.first_directory());
  const std::uint64_t preview = tiff.get(link, 4);
  tiff.set(tiff.get(tiff.find(preview, thumbnail_tag), 4), tiff.get(tiff.find(preview, thumbnail_bytes_tag), 4), 0);
  tiff.set(link, 4, 0);
  blank_inner_jpegs(notes.exif);

  for (const std::string name : {"xmp:Thumbnails", "xap:Thumbnails"}) {
    const std::size_t start = notes.xmp.find("<" + name);
    const std::size_t end = notes.xmp.rfind("</" + name + ">");
    if (start < end && end != std::string::npos) notes.xmp.erase(start, end + name.size() + 3 - start);
  }
  // Phones keep the unedited picture in extended XMP, and ImageMagick keeps a JPEG's segments as text.
  std::erase_if(notes.jpeg_segments, [](const PictureNotes::Extra& segment) {
    return segment.data.starts_with("http://ns.adobe.com/xmp/extension/");
  });
  std::erase_if(notes.png_chunks, [](const PictureNotes::Extra& chunk) {
    return chunk.data.starts_with("Raw profile type ") && !chunk.data.starts_with("Raw profile type iptc");
  });
  for (PictureNotes::Extra& segment : notes.jpeg_segments) blank_inner_jpegs(segment.data);
}

}  // namespace

void apply_exif(Array& picture) {
  const Tiff tiff(picture.notes.exif);
  const std::uint64_t orientation = tiff.get(tiff.find(tiff.first_directory(), orientation_tag), 2);
  if (orientation < 1 || orientation > 8) return;
  if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) picture.flipped.push_back(0);
  if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) picture.flipped.push_back(1);
  if (orientation >= 5) picture.order = {1, 0, 2};
}

PictureNotes notes_to_pass_on(const Array& picture) {
  PictureNotes notes = picture.notes;
  if (notes.profile.size() >= 20 && notes.profile.substr(16, 4) == "CMYK")
    refuse("its colour profile is for inks, and would be lost with them; convert the picture to RGB first");
  if (!picture.order.empty()) std::swap(notes.pixels_per_metre[0], notes.pixels_per_metre[1]);
  remove_previews(notes);
  Tiff tiff(notes.exif);
  tiff.set(tiff.find(tiff.first_directory(), orientation_tag), 2, 1);
  if (picture.flipped.empty() && picture.order.empty()) return notes;
  for (const std::string_view before : {"tiff:Orientation=\"", "tiff:Orientation='", "<tiff:Orientation>"}) {
    const std::size_t at = notes.xmp.find(before);
    if (at != std::string::npos && at + before.size() < notes.xmp.size()) notes.xmp[at + before.size()] = '1';
  }
  return notes;
}

}  // namespace wgx::io
