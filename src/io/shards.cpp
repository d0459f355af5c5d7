// model.safetensors.index.json: which file of its folder holds each array.
#include <algorithm>

#include "core/strings.hpp"
#include "core/unicode.hpp"
#include "io/json_items.hpp"

namespace wgx::io {
namespace {

namespace fs = std::filesystem;

// The one that was read last. A model may have more than a process can keep open.
class OpenShard {
 public:
  Array read(const fs::path& path, const std::string& key) {
    try {
      if (path != path_) {
        path_.clear();
        contents_ = read_safetensors(file_.emplace(path));
        path_ = path;
      }
      const auto found = contents_.find(key);
      if (found == contents_.end()) refuse("it lacks the array {}", quote(key));
      return found->second();
    } catch (Error& error) {
      reword(error, text("its shard {}: {}", quote(platform::to_text(path.filename())), error.what()));
      throw;
    }
  }

 private:
  fs::path path_;
  std::optional<InputFile> file_;
  Contents contents_;
};

// On any system. A link in the folder is the user's own, and Hugging Face's cache is made of them.
bool stays_inside(const std::string& name) {
  const fs::path path = platform::to_path(name);
  return !name.empty() && name.find_first_of(std::string_view("\\:\0", 3)) == std::string::npos &&
         !path.has_root_path() && std::ranges::count(path, "..") == 0;
}

}  // namespace

bool is_shard_index(std::string_view start) {
  const std::string readable = to_utf8(start);
  const std::size_t first = readable.find_first_not_of(" \t\r\n");
  return first != std::string::npos && readable[first] == '{';
}

Contents read_shards(const InputFile& index, const fs::path& folder) {
  if (index.size() > max_json_bytes)
    refuse<LimitError>("it has {} bytes, and the limit for an index is {}", index.size(), max_json_bytes);
  const auto shard = std::make_shared<OpenShard>();
  std::optional<Contents> contents;
  const auto add = [&](const std::string& name, const JsonItem& item) {
    if (name != "weight_map") return;
    contents.emplace();
    for (const auto& [key, field] : item) {
      const std::string file = field.text() != nullptr ? *field.text() : "";
      if (!stays_inside(file))
        refuse("the shard of {} is {}, which is no name of a file inside the index's folder", quote(key), quote(file));
      (*contents)[key] = [shard, path = folder / platform::to_path(file), key = key] { return shard->read(path, key); };
    }
  };
  for_each_item(to_utf8(as_text(index.read(0, index.size(), "the index"))), "it", add);
  if (!contents) refuse("it is JSON, but has no 'weight_map' as an index of .safetensors files does");
  return *std::move(contents);
}

}  // namespace wgx::io
