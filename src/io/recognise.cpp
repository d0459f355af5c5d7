#include "io/recognise.hpp"

#include <algorithm>

#include "core/strings.hpp"

namespace wgx::io {

Format format_of(const InputFile& file) {
  if (file.size() == 0) refuse("it is empty");
  const Bytes first = file.read(0, std::min<std::uint64_t>(file.size(), 256), "the header");
  const std::string_view start = as_text(first);
  if (start.starts_with("\x93NUMPY")) return Format::npy;
  // Before the others, since its first bytes are a length, which can look like any of them.
  const bool has_json = start.size() > 8 && start[8] == '{';
  if (has_json && little_endian(first, 4, 4) == 0) return Format::safetensors;
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) return Format::npz;
  if (start.starts_with("\x89PNG")) return Format::png;
  if (start.starts_with("\xff\xd8\xff")) return Format::jpeg;
  if (is_shard_index(start)) return Format::shard_index;
  if (has_json) return Format::safetensors;
  if (start.starts_with("version https://git-lfs"))
    refuse("it is a Git LFS pointer; run `git lfs pull` to get the file");
  refuse("it is none of .npy, .npz, .safetensors, PNG and JPEG: it starts with {}", quote(start.substr(0, 12)));
}

Contents contents_of(const InputFile& file, const std::filesystem::path& path) {
  switch (format_of(file)) {
    case Format::npz: return read_npz(file);
    case Format::safetensors: return read_safetensors(file);
    case Format::shard_index: return read_shards(file, path.parent_path());
    case Format::png: return {{only_key, [&file] { return read_png(file); }}};
    case Format::jpeg: return {{only_key, [&file] { return read_jpeg(file); }}};
    case Format::npy: break;
  }
  return {{only_key, [&file] { return read_npy(in_order(file), file.size()); }}};
}

std::string listed(const Contents& contents) {
  constexpr std::size_t most = 8;
  std::vector<std::string> keys;
  for (auto item = contents.begin(); item != contents.end() && keys.size() < most; ++item)
    keys.push_back(quote(item->first));
  return keys.empty() ? "none" : join(keys) + (contents.size() > most ? ", ..." : "");
}

}  // namespace wgx::io
