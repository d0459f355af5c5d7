#include "outputs.hpp"

#include <algorithm>
#include <regex>

#include "platform/files.hpp"
#include "values.hpp"
#include "wgx/detail/window.hpp"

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
  const auto tensors_of = [&](const File& file) {
    std::map<std::string, wgx::Tensor> named;
    for (const auto& [key, place] : file.places) named.emplace(key, results[place]);
    return named;
  };
  // One file must not change if another cannot.
  for (const File& file : files_)
    wgx::detail::check_save(file.path, file.options.keep_others, file.options, tensors_of(file));
  for (const wgx::Tensor& result : files_.size() > 1 ? results : std::vector<wgx::Tensor>())
    wgx::detail::check_indices(result);
  for (const File& file : files_) {
    if (file.options.keep_others) {
      wgx::save(file.path, tensors_of(file), file.options);
    } else {
      wgx::save(file.path, tensors_of(file)[""], file.options);
    }
  }
}

}  // namespace cli
