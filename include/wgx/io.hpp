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

/// Reads a .npy file, a PNG or JPEG as uint8 (height, width, channels), or the only array of an archive.
/// The file's contents tell its format. A damaged file raises FileError.
WGX_API Tensor load(const std::filesystem::path& path, const LoadOptions& options = {});
/// Reads one array of a .npz or .safetensors file, and no other.
WGX_API Tensor load(const std::filesystem::path& path, const std::string& key, const LoadOptions& options = {});
/// Reads every array of a .npz or .safetensors file.
WGX_API std::map<std::string, Tensor> load_all(const std::filesystem::path& path, const LoadOptions& options = {});

/// Writes .npy, .png, or .npz or .safetensors with the one key "arr_0", as the name's extension says.
/// The file appears whole or not at all.
WGX_API void save(const std::filesystem::path& path, const Tensor& x);
/// Writes .npz or .safetensors.
WGX_API void save(const std::filesystem::path& path, const std::map<std::string, Tensor>& tensors);

}  // namespace wgx
