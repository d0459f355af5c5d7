// Writing .npz, as numpy.savez does: with stored members.
#include <algorithm>
#include <list>
#include <set>

#include "core/strings.hpp"
#include "io/formats.hpp"
#include "io/zip.hpp"

namespace wgx::io {
namespace {

// Its array is on the host only while it is being written.
class Member {
 public:
  explicit Member(const Entry& entry)
      : source(ZIP_SOURCE_SUPPORTS_READABLE, std::bind_front(&Member::answer, this)),
        entry_(entry),
        header_(npy_header(entry)) {}

  ZipSource source;

 private:
  zip_int64_t answer(zip_source_cmd_t command, void* data, zip_uint64_t bytes) {
    switch (command) {
      case ZIP_SOURCE_STAT: return give_size(data, header_.size() + checked_bytes(entry_.shape, entry_.dtype));
      case ZIP_SOURCE_OPEN:
        values_ = entry_.fetch();
        left_ = {std::as_bytes(std::span(header_)), values_};
        return 0;
      case ZIP_SOURCE_READ: {
        std::span<const std::byte>& part = left_[left_[0].empty() ? 1 : 0];
        const std::size_t count = std::min<std::size_t>(bytes, part.size());
        std::copy_n(part.begin(), count, static_cast<std::byte*>(data));
        part = part.subspan(count);
        return static_cast<zip_int64_t>(count);
      }
      default: values_ = Bytes(); return 0;
    }
  }

  const Entry& entry_;
  std::string header_;
  Bytes values_;
  std::array<std::span<const std::byte>, 2> left_;
};

// libzip reads the old archive, if there is one, and writes all of the new. The caller commits that.
ZipSource::Answer writing_to(OutputFile& file, const InputFile* old) {
  return [&file, read = old != nullptr ? reading_from(*old) : nullptr, size = std::uint64_t{0}](
             zip_source_cmd_t command, void* data, zip_uint64_t bytes) mutable -> zip_int64_t {
    switch (command) {
      case ZIP_SOURCE_TELL_WRITE: return static_cast<zip_int64_t>(file.position());
      case ZIP_SOURCE_SEEK_WRITE: file.seek(sought(data, bytes, file.position(), size)); return 0;
      case ZIP_SOURCE_WRITE:
        file.write(std::span(static_cast<const std::byte*>(data), bytes));
        size = std::max(size, file.position());
        return static_cast<zip_int64_t>(bytes);
      default: return read ? read(command, data, bytes) : command == ZIP_SOURCE_STAT ? give_size(data, 0) : 0;
    }
  };
}

}  // namespace

bool write_npz(OutputFile& file, const std::vector<Entry>& entries, const Inheritance& old) {
  std::list<Member> members;
  ZipSource target(ZIP_SOURCE_SUPPORTS_WRITABLE, writing_to(file, old.file));
  ZipArchive archive = open_archive(target, old.file != nullptr ? 0 : ZIP_CREATE | ZIP_TRUNCATE);
  const auto require = [&](bool succeeded) {
    if (succeeded) return;
    target.raise();
    for (Member& member : members) member.source.raise();
    refuse("cannot write it: {}", zip_strerror(archive.get()));
  };
  require(zip_set_archive_flag(archive.get(), ZIP_AFL_CREATE_OR_KEEP_FILE_FOR_EMPTY_ARCHIVE, 1) == 0);
  std::set<std::string> names;
  for (const Entry& entry : entries) names.insert(entry.name + ".npy");
  for (zip_int64_t number = zip_get_num_entries(archive.get(), 0); number-- > 0;) {
    const char* name = zip_get_name(archive.get(), number, ZIP_FL_ENC_RAW);
    require(name != nullptr);
    if (old.keeps_arrays ? names.contains(name) : is_array_member(name))
      require(zip_delete(archive.get(), number) == 0);
  }
  for (const Entry& entry : entries) {
    const std::string name = entry.name + ".npy";
    auto source = members.emplace_back(entry).source.make();
    const bool fits = name.size() <= UINT16_MAX && name.find('\0') == std::string::npos;
    const zip_int64_t number = fits ? zip_file_add(archive.get(), name.c_str(), source.get(), ZIP_FL_ENC_UTF_8) : -1;
    if (number < 0) refuse("a zip archive cannot hold the name {}", quote(entry.name));
    [[maybe_unused]] const zip_source_t* now_the_archives = source.release();
    require(zip_set_file_compression(archive.get(), number, ZIP_CM_STORE, 0) == 0);
    // 1980-01-01, so that equal arrays give equal files.
    require(zip_file_set_dostime(archive.get(), number, 0, 0x21, 0) == 0);
  }
  require(zip_close(archive.get()) == 0);
  [[maybe_unused]] const zip_t* freed_by_closing = archive.release();
  return file.position() > 0;
}

}  // namespace wgx::io
