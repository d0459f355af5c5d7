#include "outputs.hpp"

#include <algorithm>
#include <regex>

#include "platform/files.hpp"
#include "values.hpp"

namespace cli {

using wgx::platform::file_behind;

Outputs::Outputs(const Words& words, const Words& values) {
  const std::regex with_key(R"((.*\.(?:npz|safetensors)):(.+))", std::regex::icase);
  for (std::size_t place = 0; place < words.size(); ++place) {
    std::smatch parts;
    const bool has_key = std::regex_match(words[place], parts, with_key);
    const std::filesystem::path path = has_key ? parts.str(1) : words[place];
    auto file = std::ranges::find(files_, file_behind(path), [](const File& other) { return file_behind(other.path); });
    if (file == files_.end()) file = files_.insert(file, {path, {.keep_others = has_key}});
    if (file->options.keep_others != has_key || !file->places.emplace(parts.str(2), place).second)
      throw UsageError("'" + words[place] + "' is named for two results");
  }
  const std::regex picture(R"(.*\.png)", std::regex::icase);
  for (File& file : files_) {
    // A picture that is changed in place is still that picture.
    for (const auto& [name, value] : split_pairs(values)) {
      if (file_behind(value) == file_behind(file.path) && std::regex_match(value, picture) && exists(file.path))
        file.options.like = file.path;
    }
    wgx::detail::check_save(file.path, file.options.keep_others, file.options);
  }
}

void Outputs::save(const std::vector<wgx::Tensor>& results) const {
  for (const File& file : files_) {
    std::map<std::string, wgx::Tensor> named;
    for (const auto& [key, place] : file.places) named.emplace(key, results[place]);
    file.options.keep_others ? wgx::save(file.path, named, file.options)
                             : wgx::save(file.path, named[""], file.options);
  }
}

}  // namespace cli
