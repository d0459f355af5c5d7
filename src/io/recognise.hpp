// Telling a file's format by its first bytes.
#pragma once

#include "io/formats.hpp"

namespace wgx::io {

enum class Format : std::uint8_t { npy, npz, safetensors, png, jpeg, shard_index };

// What a file that is no archive calls its array, as numpy.savez does.
inline constexpr const char* only_key = "arr_0";

// Raises if it is none.
Format format_of(const InputFile& file);
// `path` is the file's own.
Contents contents_of(const InputFile& file, const std::filesystem::path& path);
// The first few names, for a message.
std::string listed(const Contents& contents);

}  // namespace wgx::io
