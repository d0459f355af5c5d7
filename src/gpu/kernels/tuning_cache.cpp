#include "gpu/kernels/tuning_cache.hpp"

#include <nlohmann/json.hpp>

#include "core/file.hpp"
#include "core/stop.hpp"
#include "core/unicode.hpp"

namespace wgx::gpu {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

// Another version gets another file, so that releases which share a folder do not undo each other's work.
constexpr int format_version = 1;
constexpr std::uint64_t max_file_bytes = std::uint64_t{4} << 20;
constexpr int max_depth = 8;

Json empty_document() { return {{"format", "wgx tuning"}, {"version", format_version}, {"devices", Json::object()}}; }

Json parse_document(std::string_view text) {
  // Writing it out again recurses.
  const auto shallow = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > max_depth) refuse("it nests too deeply");
    return true;
  };
  Json document = Json::parse(to_utf8(text), shallow, false);
  if (!document.is_object() || document["version"] != format_version || !document["devices"].is_object())
    refuse("it is damaged");
  return document;
}

std::string read_text(const fs::path& path) {
  const InputFile file(path);
  if (file.size() > max_file_bytes) refuse("it has {} bytes, and the limit is {}", file.size(), max_file_bytes);
  return std::string(as_text(file.read(0, file.size(), "the cache")));
}

// Runs `work`, and only logs its failure.
template <class Work>
void tolerate(std::string_view what, const fs::path& path, Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    log_message(LogLevel::warning, text("the tuning cache {} {}: {}", platform::to_text(path), what, error.what()));
  }
}

}  // namespace

std::string tuning_key(std::string_view setting, std::string_view kernel_text) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a, which is the same in every build.
  for (const char c : kernel_text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return text("{}:{:016x}", setting, hash);
}

TuningCache::Values parse_tuning(std::string_view text, const std::string& device) {
  Json document = parse_document(text);
  TuningCache::Values values;
  for (const auto& item : document["devices"][device].items()) {
    if (item.value().is_number_unsigned() && item.value() <= 1U << 30U) values[item.key()] = item.value();
  }
  return values;
}

TuningCache::TuningCache(const DeviceOptions& options, const DeviceInfo& device)
    : device_(to_utf8(text("{} | {} | {}", device.name, device.api, device.driver))) {
  // A device whose adapter is unknown cannot be told from another.
  if (options.cache_dir && !options.cache_dir->empty() && !device.driver.empty())
    path_ = platform::to_path(*options.cache_dir) / text("tuning-{}.json", format_version);
}

TuningCache::Values& TuningCache::loaded() {
  if (values_) return *values_;
  Values& values = values_.emplace();
  std::error_code error;
  if (fs::exists(path_, error))
    tolerate("is ignored", path_, [&] { values = parse_tuning(read_text(path_), device_); });
  return values;
}

std::optional<int> TuningCache::find(std::string_view key) {
  const std::scoped_lock lock(mutex_);
  const auto found = loaded().find(key);
  return found == loaded().end() ? std::nullopt : std::optional(found->second);
}

bool TuningCache::is_empty() {
  const std::scoped_lock lock(mutex_);
  return loaded().empty();
}

void TuningCache::keep(const Values& values) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, value] : values) loaded()[key] = value;
  if (path_.empty()) return;
  tolerate("was not written", path_, [&] {
    fs::create_directories(path_.parent_path());
    // Other processes must not write between our read and our write.
    const platform::FolderLock folder(path_.parent_path(), check_stop);
    Json document = empty_document();
    if (fs::exists(path_)) tolerate("is started again", path_, [&] { document = parse_document(read_text(path_)); });
    Json& ours = document["devices"][device_];
    if (!ours.is_object()) ours = Json::object();
    ours.update(Json(values));
    OutputFile file(path_);
    file.write(document.dump(2) + "\n");
    file.commit();
  });
}

}  // namespace wgx::gpu
