// .safetensors: the length of a JSON header, the header, and the arrays' bytes.
#include <algorithm>

#include "core/layout.hpp"
#include "core/strings.hpp"
#include "io/json_items.hpp"

namespace wgx::io {
namespace {

constexpr std::string_view metadata_key = "__metadata__";

// An array of any dtype, whether wgx has that or not.
struct Stored {
  std::string code;
  std::vector<std::int64_t> shape;
  std::uint64_t bytes = 0;
  std::function<Bytes()> fetch;
};

struct Header {
  std::map<std::string, Stored> arrays;
  Metadata metadata;
};

std::vector<std::int64_t> whole_numbers(const JsonItem& entry, const char* key, const std::string& name) {
  const auto is_count = [](const Json& item) { return item.is_number_unsigned() && item.get<std::int64_t>() >= 0; };
  const auto found = entry.find(key);
  if (found == entry.end() || !found->second.is_list || !std::ranges::all_of(found->second.values, is_count))
    refuse("its header is damaged: {} has no list of whole numbers for '{}'", quote(name), key);
  return {found->second.values.begin(), found->second.values.end()};
}

Metadata metadata_in(const JsonItem& item) {
  Metadata metadata;
  for (const auto& [key, field] : item) {
    // The format has only strings, but some writers leave a number as it is.
    if (!field.is_list) metadata[key] = field.text() != nullptr ? *field.text() : field.values[0].dump();
  }
  return metadata;
}

Header read_header(const InputFile& file) {
  const std::uint64_t length = little_endian(file.read(0, 8, "the header"), 0, 8);
  if (length > max_json_bytes) refuse("its header claims {} bytes, and the limit is {}", length, max_json_bytes);
  Header header;
  std::vector<std::vector<std::int64_t>> ranges;
  const auto add = [&](const std::string& name, const JsonItem& item) {
    if (name == metadata_key) {
      header.metadata = metadata_in(item);
      return;
    }
    const std::vector<std::int64_t> range = whole_numbers(item, "data_offsets", name);
    const std::vector<std::int64_t> sizes = whole_numbers(item, "shape", name);
    const std::string* code = item.contains("dtype") ? item.at("dtype").text() : nullptr;
    if (range.size() != 2 || range[0] > range[1] || code == nullptr) refuse("its header is damaged at {}", quote(name));
    const std::uint64_t offset = 8 + length + range[0];
    const std::uint64_t bytes = range[1] - range[0];
    file.require(offset, bytes, quote(name));
    if (bytes > 0) ranges.push_back(range);
    header.arrays[name] = {*code, sizes, bytes,
                           [&file, offset, bytes] { return file.read(offset, bytes, "an array"); }};
  };
  for_each_item(as_text(file.read(8, length, "the header")), "its header", add);
  // Overlaps would let a small file claim any amount of memory.
  std::ranges::sort(ranges);
  if (std::ranges::adjacent_find(ranges, [](const auto& a, const auto& b) { return a[1] > b[0]; }) != ranges.end()) {
    refuse("its header is damaged: two arrays overlap");
  }
  return header;
}

Array read_array(const std::string& name, const Stored& stored) {
  const auto found = dtype_with(&detail::DTypeInfo::safetensors_code, stored.code);
  if (!found) refuse("{} has the dtype {}, which wgx does not read", quote(name), quote(stored.code));
  const Shape shape = stored.shape;
  if (const std::uint64_t needed = checked_bytes(shape, *found); needed != stored.bytes) {
    refuse("its header is damaged: {} is {} of shape {}, which takes {} bytes, and is given {}", quote(name),
           stored.code, shape, needed, stored.bytes);
  }
  return {*found, shape, stored.fetch()};
}

std::string safetensors_code(const Entry& entry) {
  const std::string_view code = detail::info(entry.dtype).safetensors_code;
  if (entry.name == metadata_key) refuse("the format keeps the name {} for itself", quote(entry.name));
  if (code.empty()) refuse<DTypeError>("the format cannot hold {}; save to .npz, or cast with astype", entry.dtype);
  return std::string(code);
}

}  // namespace

Contents read_safetensors(const InputFile& file) {
  Contents contents;
  const auto header = std::make_shared<const Header>(read_header(file));
  for (const auto& item : header->arrays)
    contents[item.first] = [header, &item] { return read_array(item.first, item.second); };
  return contents;
}

Metadata safetensors_metadata(const InputFile& file) { return read_header(file).metadata; }

void write_safetensors(OutputFile& file, const std::vector<Entry>& entries, const Inheritance& old,
                       const std::optional<Metadata>& metadata) {
  Header header = old.file != nullptr ? read_header(*old.file) : Header();
  if (!old.keeps_arrays) header.arrays.clear();
  for (const Entry& entry : entries) {
    header.arrays[entry.name] = {safetensors_code(entry),
                                 {entry.shape.begin(), entry.shape.end()},
                                 static_cast<std::uint64_t>(element_count(entry.shape)) * itemsize(entry.dtype),
                                 entry.fetch};
  }
  // The widest first, so that each array is aligned.
  std::vector<const std::pair<const std::string, Stored>*> ordered;
  ordered.reserve(header.arrays.size());
  for (const auto& item : header.arrays) ordered.push_back(&item);
  std::ranges::stable_sort(ordered, std::greater(), [](const auto* item) {
    return itemsize(dtype_with(&detail::DTypeInfo::safetensors_code, item->second.code).value_or(uint8));
  });
  Json json = Json::object();
  if (const Metadata& notes = metadata ? *metadata : header.metadata; !notes.empty()) json[metadata_key] = notes;
  std::uint64_t offset = 0;
  for (const auto* item : ordered) {
    const Stored& stored = item->second;
    json[item->first] = {
        {"dtype", stored.code}, {"shape", stored.shape}, {"data_offsets", {offset, offset + stored.bytes}}};
    offset += stored.bytes;
  }
  std::string written;
  try {
    written = json.dump();
  } catch (const Json::type_error&) {
    refuse("the name of an array, or the metadata, is not UTF-8");
  }
  written.append((8 - written.size() % 8) % 8, ' ');
  if (written.size() > max_json_bytes)
    refuse<LimitError>("its header would have {} bytes, and the limit is {}", written.size(), max_json_bytes);
  std::string length;
  append_little_endian(length, written.size(), 8);
  file.write(length + written);
  for (const auto* item : ordered) file.write(item->second.fetch());
}

}  // namespace wgx::io
