#include "outputs.hpp"

#include <algorithm>
#include <regex>

#include "platform/files.hpp"
#include "values.hpp"

namespace cli {

using wgx::platform::is_one_file;

Outputs::Outputs(const Words& words, const Words& values) {
  const std::regex with_key(R"((.*\.(?:npz|safetensors)):(.+))", std::regex::icase);
  for (std::size_t place = 0; place < words.size(); ++place) {
    std::smatch parts;
    const bool has_key = std::regex_match(words[place], parts, with_key);
    const std::filesystem::path path = has_key ? parts.str(1) : words[place];
    auto file = std::ranges::find_if(files_, [&](const File& other) { return is_one_file(path, other.path); });
    if (file == files_.end()) file = files_.insert(file, {path, {.keep_others = has_key}});
    if (file->options.keep_others != has_key || !file->places.emplace(parts.str(2), place).second)
      throw UsageError("'" + words[place] + "' is named for two results");
  }
  const std::regex picture(R"(.*\.png)", std::regex::icase);
  for (File& file : files_) {
    // A picture that is changed in place is still that picture, under any of its hard links.
    for (const auto& [name, value] : split_pairs(values)) {
      if (std::error_code missing;
          std::regex_match(value, picture) && std::filesystem::equivalent(value, file.path, missing))
        file.options.like = file.path;
    }
    wgx::detail::check_save({file.path, file.options, file.options.keep_others});
  }
}

void Outputs::save(const std::vector<wgx::Tensor>& results) const {
  std::vector<wgx::detail::Save> saves;
  for (const File& file : files_) {
    saves.push_back({file.path, file.options, file.options.keep_others});
    for (const auto& [key, place] : file.places) saves.back().tensors.emplace(key, results[place]);
  }
  wgx::detail::save_all(saves);
}

}  // namespace cli
