// Choosing a format, and going between its arrays and tensors.
#include "wgx/io.hpp"

#include <algorithm>
#include <utility>

#include "core/strings.hpp"
#include "io/formats.hpp"
#include "wgx/make.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

using namespace io;
namespace fs = std::filesystem;

// What a file that is no archive calls its array, as numpy.savez does.
constexpr const char* only_key = "arr_0";

Contents contents_of(const InputFile& file) {
  if (file.size() == 0) refuse("it is empty");
  const Bytes first = file.read(0, std::min<std::uint64_t>(file.size(), 32), "the header");
  const std::string_view start = as_text(first);
  if (start.starts_with("\x93NUMPY")) {
    const auto next = [&file, at = std::uint64_t{0}](std::uint64_t bytes, std::string_view what) mutable {
      return file.read(std::exchange(at, at + bytes), bytes, what);
    };
    return {{only_key, [&file, next] { return read_npy(next, file.size()); }}};
  }
  // Before the others, since its first bytes are a length, which can look like any of them.
  const bool has_json = start.size() > 8 && start[8] == '{';
  if (has_json && little_endian(first, 4, 4) == 0) return read_safetensors(file);
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) return read_npz(file);
  if (start.starts_with("\x89PNG")) return {{only_key, [&file] { return read_png(file); }}};
  if (start.starts_with("\xff\xd8\xff")) return {{only_key, [&file] { return read_jpeg(file); }}};
  if (has_json) return read_safetensors(file);
  if (start.starts_with("version https://git-lfs"))
    refuse("it is a Git LFS pointer; run `git lfs pull` to get the file");
  refuse("it is none of .npy, .npz, .safetensors, PNG and JPEG: it starts with {}", quote(start.substr(0, 12)));
}

std::vector<std::string> keys_of(const Contents& contents) {
  std::vector<std::string> keys;
  for (const auto& [key, read] : contents) keys.push_back(key);
  return keys;
}

std::string listed(std::vector<std::string> keys) {
  constexpr std::size_t most = 8;
  const bool abridged = keys.size() > most;
  keys.resize(std::min(most, keys.size()));
  std::ranges::transform(keys, keys.begin(), quote);
  return keys.empty() ? "none" : join(keys) + (abridged ? ", ..." : "");
}

Entry entry_for(const std::string& name, const Tensor& x) {
  const auto fetch = [x] {
    Bytes bytes(x.size() * itemsize(x.dtype()));
    detail::to_host(x, bytes.data(), x.size(), x.dtype(), "save");
    return bytes;
  };
  return {name, x.dtype(), x.shape(), fetch};
}

void write(const fs::path& path, const std::vector<Entry>& entries, bool named) {
  const std::string extension = lowercase(path.extension().string());
  const bool archive = extension == ".npz" || extension == ".safetensors";
  if (!archive && named) refuse("named arrays go to .npz or .safetensors");
  if (!archive && extension != ".npy" && extension != ".png")
    refuse("the name must end in .npy, .npz, .safetensors or .png");
  OutputFile file(path);
  if (extension == ".npy") {
    file.write(npy_header(entries[0]));
    file.write(entries[0].fetch());
  } else if (extension == ".png") {
    write_png([&](std::span<const std::byte> bytes) { file.write(bytes); }, entries[0]);
  } else {
    (extension == ".npz" ? write_npz : write_safetensors)(file, entries);
  }
  file.commit();
}

}  // namespace

Tensor io::to_tensor(const Array& array, const std::optional<Device>& device) {
  Tensor x = detail::from_host(array.bytes.data(), array.bytes.size() / itemsize(array.type), array.type, array.shape,
                               {.device = device});
  if (!array.flipped.empty()) x = flip(x, array.flipped);
  return array.order.empty() ? x : permute_dims(x, array.order);
}

Tensor load(const fs::path& path, const LoadOptions& options) {
  return about_file("load", path, [&] {
    const InputFile file(path);
    const Contents contents = contents_of(file);
    if (contents.size() != 1) refuse("it holds {} arrays, so name one: {}", contents.size(), listed(keys_of(contents)));
    return to_tensor(contents.begin()->second(), options.device);
  });
}

Tensor load(const fs::path& path, const std::string& key, const LoadOptions& options) {
  return about_file("load", path, [&] {
    const InputFile file(path);
    const Contents contents = contents_of(file);
    const auto found = contents.find(key);
    if (found == contents.end()) {
      const std::string nearest = suggestion(key, keys_of(contents));
      refuse("it has no array {}{}", quote(key), nearest.empty() ? "; it has " + listed(keys_of(contents)) : nearest);
    }
    return to_tensor(found->second(), options.device);
  });
}

std::map<std::string, Tensor> load_all(const fs::path& path, const LoadOptions& options) {
  return about_file("load_all", path, [&] {
    const InputFile file(path);
    std::map<std::string, Tensor> tensors;
    for (const auto& [key, read] : contents_of(file)) tensors[key] = to_tensor(read(), options.device);
    return tensors;
  });
}

void save(const fs::path& path, const Tensor& x) {
  about_file("save", path, [&] { write(path, {entry_for(only_key, x)}, false); });
}

void save(const fs::path& path, const std::map<std::string, Tensor>& tensors) {
  about_file("save", path, [&] {
    std::vector<Entry> entries;
    entries.reserve(tensors.size());
    for (const auto& [name, x] : tensors) entries.push_back(entry_for(name, x));
    write(path, entries, true);
  });
}

}  // namespace wgx
