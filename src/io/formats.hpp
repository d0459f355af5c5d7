// The file formats, between files and arrays in host memory.
#pragma once

#include <functional>
#include <map>

#include "core/file.hpp"
#include "core/host_data.hpp"
#include "wgx/io.hpp"

namespace wgx::io {

// What a picture's file says beside its pixels.
struct PictureNotes {
  // A PNG's chunk under its name, or a JPEG's segment under its marker's number.
  struct Extra {
    std::string kind;
    std::string data;
  };

  std::string profile{};  // ICC.
  std::string exif{};     // From the TIFF header on.
  std::string xmp{};
  std::array<double, 2> pixels_per_metre{};
  // They go only to a file of the same format.
  std::vector<Extra> png_chunks{};
  std::vector<Extra> jpeg_segments{};
};

struct Array {
  DType type = uint8;
  Shape shape;
  Bytes bytes;  // Row-major, in the host's byte order.
  // How to view it to get what the file means: reverse these axes, and then put all axes in this order.
  std::vector<int> flipped{};
  std::vector<int> order{};
  PictureNotes notes{};
  // Of which this is the first.
  bool has_more_pictures = false;
  // Whether anything follows its end, such as the video of a motion photo.
  bool has_trailer = false;
};

// As the file means it.
Tensor to_tensor(const Array& array, const std::optional<Device>& device);

// Checks a shape from a header against the limits, and gives its bytes.
std::uint64_t checked_bytes(const Shape& shape, DType type);

// The arrays of a file by name, each read only when it is called.
using Contents = std::map<std::string, std::function<Array()>>;

// An array that is about to be saved. Its data is fetched when its turn comes.
struct Entry {
  std::string name;
  DType dtype;
  Shape shape;
  std::function<Bytes()> fetch;
};

// read(n, what) gives the next n of the `size` bytes that there are.
using ReadNext = std::function<Bytes(std::uint64_t, std::string_view)>;
ReadNext in_order(const InputFile& file);
Array read_npy(const ReadNext& read, std::uint64_t size);
// Whether another array follows the first, as after two calls of numpy.save on one open file.
bool has_more_arrays(const InputFile& file);
// Raises if the format cannot hold it.
std::string npy_header(const Entry& entry);

// What a new archive takes over from the one that it replaces.
struct Inheritance {
  const InputFile* file = nullptr;  // Null, or an archive of the same format.
  // Whether its arrays stay too, unless new ones have their names.
  bool keeps_arrays = false;
};

// With `needs_arrays`, it raises for one that has only other members.
Contents read_npz(const InputFile& file, bool needs_arrays = true);
// Members that are no arrays stay. Gives false if the old archive needs no change, and nothing was written.
bool write_npz(OutputFile& file, const std::vector<Entry>& entries, const Inheritance& old);

Contents read_safetensors(const InputFile& file);
Metadata safetensors_metadata(const InputFile& file);
// Without `metadata`, the old archive's stays.
void write_safetensors(OutputFile& file, const std::vector<Entry>& entries, const Inheritance& old,
                       const std::optional<Metadata>& metadata);

// Whether a file that starts so is JSON.
bool is_shard_index(std::string_view start);
// The arrays of the .safetensors files that an index in that folder names.
Contents read_shards(const InputFile& index, const std::filesystem::path& folder);

using WriteNext = std::function<void(std::span<const std::byte>)>;

Array read_png(const InputFile& file);
// Whether it is a PNG that says, before its pixels, that it has frames.
bool is_animated_png(const InputFile& file);
void write_png(const WriteNext& write, const Entry& entry, const PictureNotes& notes);

Array read_jpeg(const InputFile& file);
// For uint8 of (height, width, 1 to 4 channels). Alpha is dropped.
void write_jpeg(const WriteNext& write, const Entry& entry, const PictureNotes& notes);

// Turns a picture upright, as its Exif data says. Data that makes no sense is ignored.
void apply_exif(Array& picture);
// For a picture that is made from the upright one. Raises if its profile cannot go with it.
PictureNotes notes_to_pass_on(const Array& picture);

// Deflate cannot shrink data further than this, so a header that claims more is lying.
inline constexpr std::uint64_t max_deflate_ratio = 1032;

}  // namespace wgx::io
