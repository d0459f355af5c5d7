// Writing .npz, as numpy.savez does: stored members with zip64 sizes.
#include <zlib.h>

#include "core/strings.hpp"
#include "io/formats.hpp"

namespace wgx::io {
namespace {

constexpr std::uint64_t in_zip64 = 0xffffffff;
constexpr std::uint64_t zip64_version = 45;

// Little-endian fields, each a value and its width.
std::string fields(std::initializer_list<std::pair<std::uint64_t, std::size_t>> list) {
  std::string out;
  for (const auto& [value, width] : list) append_little_endian(out, value, width);
  return out;
}

}  // namespace

void write_npz(OutputFile& file, const std::vector<Entry>& entries) {
  std::string directory;
  for (const Entry& entry : entries) {
    const std::string name = entry.name + ".npy";
    if (name.size() > 0xffff || name.find('\0') != std::string::npos)
      refuse("a zip archive cannot hold the name {}", quote(entry.name));
    const std::string header = npy_header(entry);
    const Bytes data = entry.fetch();
    uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(header.data()), header.size());
    if (!data.empty()) crc = crc32_z(crc, reinterpret_cast<const Bytef*>(data.data()), data.size());

    // The flag says that names are UTF-8. The date is 1980-01-01, so that equal arrays give equal files.
    const std::string common = fields({{zip64_version, 2},
                                       {0x800, 2},
                                       {0, 2},
                                       {0, 2},
                                       {0x21, 2},
                                       {crc, 4},
                                       {in_zip64, 4},
                                       {in_zip64, 4},
                                       {name.size(), 2}});
    const std::string sizes = fields({{header.size() + data.size(), 8}, {header.size() + data.size(), 8}});
    directory += text("PK\1\2{}{}{}{}{}{}{}", fields({{zip64_version, 2}}), common,
                      fields({{28, 2}, {0, 6}, {0, 4}, {in_zip64, 4}}), name, fields({{1, 2}, {24, 2}}), sizes,
                      fields({{file.position(), 8}}));
    file.write(text("PK\3\4{}{}{}{}{}{}", common, fields({{20, 2}}), name, fields({{1, 2}, {16, 2}}), sizes, header));
    file.write(data);
  }
  const std::uint64_t start = file.position();
  const std::uint64_t count = entries.size();
  file.write(directory);
  if (count > 0) {
    file.write("PK\6\6" + fields({{44, 8},
                                  {zip64_version, 2},
                                  {zip64_version, 2},
                                  {0, 8},
                                  {count, 8},
                                  {count, 8},
                                  {directory.size(), 8},
                                  {start, 8}}));
    file.write("PK\6\7" + fields({{0, 4}, {start + directory.size(), 8}, {1, 4}}));
  }
  const std::uint64_t short_count = std::min<std::uint64_t>(count, 0xffff);
  file.write("PK\5\6" + fields({{0, 4},
                                {short_count, 2},
                                {short_count, 2},
                                {std::min<std::uint64_t>(directory.size(), in_zip64), 4},
                                {std::min(start, in_zip64), 4},
                                {0, 2}}));
}

}  // namespace wgx::io
