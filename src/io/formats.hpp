// The file formats, between files and arrays in host memory.
#pragma once

#include <functional>
#include <map>

#include "core/file.hpp"
#include "core/host_data.hpp"
#include "wgx/tensor.hpp"

namespace wgx::io {

struct Array {
  DType type = uint8;
  Shape shape;
  Bytes bytes;  // Row-major, in the host's byte order.
  // How to view it to get what the file means: reverse these axes, and then put all axes in this order.
  std::vector<int> flipped{};
  std::vector<int> order{};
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
Array read_npy(const ReadNext& read, std::uint64_t size);
std::string npy_header(const Entry& entry);

Contents read_npz(const InputFile& file);
void write_npz(OutputFile& file, const std::vector<Entry>& entries);

Contents read_safetensors(const InputFile& file);
void write_safetensors(OutputFile& file, const std::vector<Entry>& entries);

using WriteNext = std::function<void(std::span<const std::byte>)>;

Array read_png(const InputFile& file);
void write_png(const WriteNext& write, const Entry& entry);

Array read_jpeg(const InputFile& file);
// For uint8 of (height, width, 1 to 4 channels). Alpha is dropped.
void write_jpeg(const WriteNext& write, const Entry& entry);

// Turns a picture upright, as its Exif data (from the TIFF header on) says. Data that makes no sense is ignored.
void apply_exif(Array& picture, std::span<const std::byte> exif);

// Deflate cannot shrink data further than this, so a header that claims more is lying.
inline constexpr std::uint64_t max_deflate_ratio = 1032;

}  // namespace wgx::io
