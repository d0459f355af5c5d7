// From files to tensors.
#include "core/strings.hpp"
#include "io/recognise.hpp"
#include "wgx/make.hpp"
#include "wgx/views.hpp"

namespace wgx {

using namespace io;
namespace fs = std::filesystem;

Tensor io::to_tensor(const Array& array, const std::optional<Device>& device) {
  Tensor x = detail::from_host(array.bytes.data(), array.bytes.size() / itemsize(array.type), array.type, array.shape,
                               {.device = device});
  if (!array.flipped.empty()) x = flip(x, array.flipped);
  return array.order.empty() ? x : permute_dims(x, array.order);
}

Tensor load(const fs::path& path, const LoadOptions& options) {
  return about_file("load", path, [&] {
    const InputFile file(path);
    const Contents contents = contents_of(file, path);
    if (contents.size() != 1) refuse("it holds {} arrays, so name one: {}", contents.size(), listed(contents));
    return to_tensor(contents.begin()->second(), options.device);
  });
}

Tensor load(const fs::path& path, const std::string& key, const LoadOptions& options) {
  return about_file("load", path, [&] {
    const InputFile file(path);
    const Contents contents = contents_of(file, path);
    const auto found = contents.find(key);
    if (found == contents.end()) {
      std::vector<std::string> keys;
      for (const auto& [other, read] : contents) keys.push_back(other);
      const std::string nearest = suggestion(key, keys);
      refuse("it has no array {}{}", quote(key), nearest.empty() ? "; it has " + listed(contents) : nearest);
    }
    return to_tensor(found->second(), options.device);
  });
}

std::map<std::string, Tensor> load_all(const fs::path& path, const LoadOptions& options) {
  return about_file("load_all", path, [&] {
    const InputFile file(path);
    std::map<std::string, Tensor> tensors;
    for (const auto& [key, read] : contents_of(file, path)) tensors[key] = to_tensor(read(), options.device);
    return tensors;
  });
}

Metadata load_metadata(const fs::path& path) {
  return about_file("load_metadata", path, [&] {
    const InputFile file(path);
    if (format_of(file) != Format::safetensors) refuse("only a .safetensors file has metadata");
    return safetensors_metadata(file);
  });
}

}  // namespace wgx
