// Where shaders come from: files, and those that were read before.
#include <algorithm>
#include <list>

#include "core/file.hpp"
#include "core/fork_mutex.hpp"
#include "shader/shader.hpp"

namespace wgx::shader {
namespace {

constexpr std::size_t most_cached = 64;

ShaderPtr find_or_make(std::string_view text, const std::string& name, const ShaderOptions& options,
                       const std::function<ShaderPtr()>& make) {
  struct Entry {
    std::string text, name;
    ShaderOptions options;
    ShaderPtr shader;
  };
  struct Cache {
    ForkMutex mutex;
    std::list<Entry> entries;  // The last that was used is first.
  };
  static auto* const cache = new Cache;
  const std::scoped_lock lock(cache->mutex);
  const auto found = std::ranges::find_if(
      cache->entries, [&](const Entry& e) { return e.text == text && e.name == name && e.options == options; });
  if (found != cache->entries.end()) {
    cache->entries.splice(cache->entries.begin(), cache->entries, found);
  } else {
    cache->entries.push_front({std::string(text), name, options, make()});
    if (cache->entries.size() > most_cached) cache->entries.pop_back();
  }
  return cache->entries.front().shader;
}

}  // namespace

ShaderPtr Shader::cached(std::string_view text, const std::string& name, const ShaderOptions& options) {
  return find_or_make(text, name, options,
                      [&] { return std::make_shared<const Shader>(wgsl::Source().add(name, text), options); });
}

ShaderPtr Shader::cached(const wgsl::Source& source, const ShaderOptions& options) {
  return find_or_make(source.text(), source.name(), options,
                      [&] { return std::make_shared<const Shader>(source, options); });
}

std::string read_shader_file(const std::filesystem::path& path, std::string_view function) {
  return about_file(function, path, [&] {
    const InputFile file(path);
    if (file.size() > wgsl::max_source_bytes)
      wgx::refuse<LimitError>("it has {} bytes, and the limit for a shader is {}", file.size(), wgsl::max_source_bytes);
    return std::string(as_text(file.read(0, file.size(), "the shader")));
  });
}

}  // namespace wgx::shader
