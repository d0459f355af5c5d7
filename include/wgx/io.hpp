/// Tensors in files. docs/files.md has the details of each format.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "wgx/tensor.hpp"

namespace wgx {

struct LoadOptions {
  /// By default default_device().
  std::optional<Device> device{};
};

/// Reads a .npy file, a PNG or JPEG as (height, width, channels), or the only array of an archive.
/// The file's contents tell its format. A damaged file raises FileError.
WGX_API Tensor load(const std::filesystem::path& path, const LoadOptions& options = {});
/// Reads one array of a .npz or .safetensors file, or of the shards of a .safetensors.index.json, and no other.
WGX_API Tensor load(const std::filesystem::path& path, const std::string& key, const LoadOptions& options = {});
/// Reads every array of such a file.
WGX_API std::map<std::string, Tensor> load_all(const std::filesystem::path& path, const LoadOptions& options = {});

using Metadata = std::map<std::string, std::string>;

/// The `__metadata__` of a .safetensors file.
WGX_API Metadata load_metadata(const std::filesystem::path& path);

struct SaveOptions {
  /// Whether an archive that is there already keeps the arrays that are not named.
  bool keep_others = false;
  /// For .safetensors. By default that of the file that is there already.
  std::optional<Metadata> metadata{};
  /// For .png: a picture whose colour profile, Exif data and text it gets.
  std::filesystem::path like{};
};

/// Writes .npy, .png, .npz or .safetensors, as the name's extension says. In a new archive its key is "arr_0". It
/// refuses to replace several arrays, or an animation. The file appears whole or not at all.
WGX_API void save(const std::filesystem::path& path, const Tensor& x, const SaveOptions& options = {});
/// Writes .npz or .safetensors.
WGX_API void save(const std::filesystem::path& path, const std::map<std::string, Tensor>& tensors,
                  const SaveOptions& options = {});

namespace detail {
/// The arguments of one of those.
struct Save {
  std::filesystem::path path;
  SaveOptions options{};
  bool is_named = false;
  std::map<std::string, Tensor> tensors{};
};
/// Raises for what can be found wrong before there are tensors.
WGX_API void check_save(const Save& save);
/// No file changes until all are written.
WGX_API void save_all(std::span<const Save> saves);
}  // namespace detail

}  // namespace wgx
