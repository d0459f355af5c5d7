// .safetensors: the length of a JSON header, the header, and the arrays' bytes.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/layout.hpp"
#include "core/strings.hpp"
#include "io/formats.hpp"

namespace wgx::io {
namespace {

using Json = nlohmann::json;

constexpr std::uint64_t max_header_bytes = 100'000'000;  // The format's own limit.
constexpr std::string_view metadata = "__metadata__";

// A real header is three levels deep. A deeper one would only cost memory.
void require_shallow(std::string_view json) {
  constexpr int max_depth = 16;
  bool in_string = false;
  int depth = 0;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    if (c == '"') in_string = !in_string;
    if (c == '\\') ++i;
    if (!in_string && (c == ']' || c == '}')) --depth;
    if (!in_string && (c == '[' || c == '{') && ++depth > max_depth)
      refuse("its header is nested more than {} deep", max_depth);
  }
}

std::vector<std::int64_t> whole_numbers(const Json& entry, const char* key, const std::string& name) {
  const auto is_count = [](const Json& item) { return item.is_number_unsigned() && item.get<std::int64_t>() >= 0; };
  const auto found = entry.find(key);
  if (found == entry.end() || !found->is_array() || !std::all_of(found->begin(), found->end(), is_count)) {
    refuse("its header is damaged: {} has no list of whole numbers for '{}'", quote(name), key);
  }
  return *found;
}

Array read_array(const InputFile& file, const std::string& name, const std::string& code, const Shape& shape,
                 std::uint64_t offset, std::uint64_t bytes) {
  const auto found = dtype_with(&detail::DTypeInfo::safetensors_code, code);
  if (!found) refuse("{} has the dtype {}, which wgx does not read", quote(name), quote(code));
  const DType type = *found;
  if (const std::uint64_t needed = checked_bytes(shape, type); needed != bytes) {
    refuse("its header is damaged: {} is {} of shape {}, which takes {} bytes, and is given {}", quote(name), code,
           shape, needed, bytes);
  }
  return {type, shape, file.read(offset, bytes, quote(name))};
}

}  // namespace

Contents read_safetensors(const InputFile& file) {
  const std::uint64_t length = little_endian(file.read(0, 8, "the header"), 0, 8);
  if (length > max_header_bytes) refuse("its header claims {} bytes, and the limit is {}", length, max_header_bytes);
  const Bytes raw = file.read(8, length, "the header");
  require_shallow(as_text(raw));
  const Json header = Json::parse(as_text(raw), nullptr, false);
  if (!header.is_object()) refuse("its header is damaged: it is no JSON object");

  Contents contents;
  std::vector<std::vector<std::int64_t>> ranges;
  for (const auto& item : header.items()) {
    const std::string& name = item.key();
    if (name == metadata) continue;
    const std::vector<std::int64_t> range = whole_numbers(item.value(), "data_offsets", name);
    const std::vector<std::int64_t> sizes = whole_numbers(item.value(), "shape", name);
    const Json code = item.value().value("dtype", Json());
    if (range.size() != 2 || range[0] > range[1] || !code.is_string())
      refuse("its header is damaged at {}", quote(name));
    const std::uint64_t offset = 8 + length + range[0];
    const std::uint64_t bytes = range[1] - range[0];
    file.require(offset, bytes, quote(name));
    if (bytes > 0) ranges.push_back(range);
    contents[name] = [=, &file, code = code.get<std::string>()] {
      return read_array(file, name, code, sizes, offset, bytes);
    };
  }
  // Overlaps would let a small file claim any amount of memory.
  std::ranges::sort(ranges);
  if (std::ranges::adjacent_find(ranges, [](const auto& a, const auto& b) { return a[1] > b[0]; }) != ranges.end()) {
    refuse("its header is damaged: two arrays overlap");
  }
  return contents;
}

void write_safetensors(OutputFile& file, const std::vector<Entry>& entries) {
  // The widest first, so that each array is aligned.
  std::vector<Entry> ordered = entries;
  std::ranges::stable_sort(ordered, std::greater(), [](const Entry& entry) { return itemsize(entry.dtype); });
  Json header = Json::object();
  std::uint64_t offset = 0;
  for (const Entry& entry : ordered) {
    if (entry.name == metadata) refuse("the format keeps the name {} for itself", quote(entry.name));
    if (detail::info(entry.dtype).safetensors_code.empty())
      refuse<DTypeError>("the format cannot hold {}; save to .npz, or cast with astype", entry.dtype);
    const std::uint64_t end = offset + element_count(entry.shape) * itemsize(entry.dtype);
    header[entry.name] = {{"dtype", detail::info(entry.dtype).safetensors_code},
                          {"shape", std::vector(entry.shape.begin(), entry.shape.end())},
                          {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string json;
  try {
    json = header.dump();
  } catch (const Json::type_error&) {
    refuse("the name of an array is not UTF-8");
  }
  json.append((8 - json.size() % 8) % 8, ' ');
  std::string length;
  append_little_endian(length, json.size(), 8);
  file.write(length + json);
  for (const Entry& entry : ordered) file.write(entry.fetch());
}

}  // namespace wgx::io
