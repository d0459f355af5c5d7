// Reading .npz: a zip archive of .npy files, stored or deflated.
#include <algorithm>

#include "core/strings.hpp"
#include "io/formats.hpp"
#include "io/zip.hpp"

namespace wgx::io {
namespace {

class Archive {
 public:
  explicit Archive(const InputFile& file)
      : file_(file),
        source_(ZIP_SOURCE_SUPPORTS_SEEKABLE, reading_from(file)),
        archive_(open_archive(source_, ZIP_RDONLY)) {}

  [[nodiscard]] std::int64_t members() const { return zip_get_num_entries(archive_.get(), 0); }

  zip_stat_t member(std::int64_t number) {
    zip_stat_t status;
    if (zip_stat_index(archive_.get(), number, ZIP_FL_ENC_RAW, &status) != 0) damaged(zip_get_error(archive_.get()));
    return status;
  }

  Array read(const zip_stat_t& member) {
    check(member);
    const Stream stream(zip_fopen_index(archive_.get(), member.index, 0), zip_fclose);
    if (!stream) damaged(zip_get_error(archive_.get()));
    std::uint64_t left = member.size;
    const auto next = [&](std::uint64_t bytes, std::string_view what) {
      if (bytes > left) refuse("it is cut off or damaged: {} runs past the end of its member", what);
      left -= bytes;
      Bytes result = unpack(stream, bytes, member.comp_method == ZIP_CM_STORE ? bytes : 0);
      if (result.size() < bytes)
        refuse("it is damaged: a member unpacks to less than the {} bytes that it claims", member.size);
      return result;
    };
    Array array = read_npy(next, member.size);
    // Reaching the end also checks the checksum.
    if (left > 0 || !unpack(stream, 1, 0).empty()) refuse("it is damaged: a member holds more than its header says");
    return array;
  }

 private:
  using Stream = std::unique_ptr<zip_file_t, int (*)(zip_file_t*)>;

  void check(const zip_stat_t& member) const {
    if (member.encryption_method != ZIP_EM_NONE) refuse("it is encrypted");
    const bool is_stored = member.comp_method == ZIP_CM_STORE;
    if (!is_stored && member.comp_method != ZIP_CM_DEFLATE)
      refuse("it is packed by zip method {}, and wgx reads stored and deflated", member.comp_method);
    file_.require(0, member.comp_size, "a member");
    if (is_stored ? member.size != member.comp_size : member.size / max_deflate_ratio > member.comp_size)
      refuse("it is damaged: a member of {} bytes claims to unpack to {}", member.comp_size, member.size);
  }

  // Up to that many bytes. Past those that are `sure`, memory grows with what really comes out, not with the claim.
  Bytes unpack(const Stream& stream, std::uint64_t bytes, std::uint64_t sure) {
    constexpr std::uint64_t piece = 1 << 20;
    Bytes result;
    result.reserve(sure);
    for (zip_int64_t count = 1; result.size() < bytes && count > 0;) {
      const std::size_t done = result.size();
      result.resize(done + std::min(piece, bytes - done));
      count = zip_fread(stream.get(), result.data() + done, result.size() - done);
      if (count < 0) damaged(zip_file_get_error(stream.get()));
      result.resize(done + count);
    }
    return result;
  }

  [[noreturn]] void damaged(zip_error_t* error) {
    source_.raise();
    refuse("it is damaged: {}",
           zip_error_code_zip(error) == ZIP_ER_CRC ? "a member's checksum is wrong" : zip_error_strerror(error));
  }

  const InputFile& file_;
  ZipSource source_;
  ZipArchive archive_;
};

}  // namespace

Contents read_npz(const InputFile& file, bool needs_arrays) {
  const auto archive = std::make_shared<Archive>(file);
  Contents contents;
  for (std::int64_t number = 0; number < archive->members(); ++number) {
    const zip_stat_t member = archive->member(number);
    const std::string_view name = member.name;
    if (!is_array_member(name)) continue;
    const std::string key(name.substr(0, name.size() - 4));
    contents[key] = [archive, member, key] {
      try {
        return archive->read(member);
      } catch (Error& error) {
        reword(error, text("{} (the array {})", error.what(), quote(key)));
        throw;
      }
    };
  }
  if (contents.empty() && archive->members() > 0 && needs_arrays)
    refuse("it is a zip archive with no .npy array in it");
  return contents;
}

}  // namespace wgx::io
