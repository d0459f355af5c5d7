// Reading .npz: a zip archive of .npy files, stored or deflated, with or without the zip64 fields.
#include <zlib.h>

#include <algorithm>
#include <utility>

#include "io/formats.hpp"

namespace wgx::io {
namespace {

struct Member {
  std::uint64_t flags;
  std::uint64_t method;
  std::uint64_t crc;
  std::uint64_t packed_size;
  std::uint64_t size;
  std::uint64_t offset;
};

class MemberReader {
 public:
  MemberReader(const InputFile& file, const Member& member) : file_(file), member_(member), left_(member.size) {
    if ((member.flags & 1U) != 0) refuse("it is encrypted");
    if (member.method != 0 && member.method != Z_DEFLATED)
      refuse("it is packed by zip method {}, and wgx reads stored and deflated", member.method);
    const Bytes header = file.read(member.offset, 30, "a member's header");
    if (!as_text(header).starts_with("PK\3\4")) refuse("the archive's directory points to no member");
    next_ = member.offset + header.size() + little_endian(header, 26, 2) + little_endian(header, 28, 2);
    file.require(next_, member.packed_size, "a member");
    end_ = next_ + member.packed_size;
    if (member.method == 0 ? member.size != member.packed_size : member.size / max_deflate_ratio > member.packed_size) {
      refuse("it is damaged: a member of {} bytes claims to unpack to {}", member.packed_size, member.size);
    }
    if (inflateInit2(&stream_, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  MemberReader(const MemberReader&) = delete;
  MemberReader& operator=(const MemberReader&) = delete;
  ~MemberReader() { inflateEnd(&stream_); }

  Bytes read(std::uint64_t bytes, std::string_view what) {
    if (bytes > left_) refuse("it is cut off or damaged: {} runs past the end of its member", what);
    left_ -= bytes;
    Bytes result = member_.method == 0 ? file_.read(std::exchange(next_, next_ + bytes), bytes, what) : unpack(bytes);
    if (result.size() < bytes)
      refuse("it is damaged: a member unpacks to less than the {} bytes that it claims", member_.size);
    if (bytes > 0) crc_ = crc32_z(crc_, reinterpret_cast<const Bytef*>(result.data()), result.size());
    return result;
  }

  void finish() {
    if (left_ > 0 || (member_.method != 0 && !unpack(1).empty()))
      refuse("it is damaged: a member holds more than its header says");
    if (crc_ != member_.crc) refuse("it is damaged: a member's checksum is wrong");
  }

 private:
  // Up to that many bytes. Memory grows with what really comes out, not with what is claimed.
  Bytes unpack(std::uint64_t bytes) {
    constexpr std::uint64_t piece = 1 << 20;
    Bytes result;
    while (result.size() < bytes && !ended_) {
      if (stream_.avail_in == 0 && next_ < end_) {
        input_ = file_.read(next_, std::min(piece, end_ - next_), "a member");
        next_ += input_.size();
        stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
        stream_.avail_in = static_cast<uInt>(input_.size());
      }
      const std::size_t done = result.size();
      result.resize(done + std::min(piece, bytes - done));
      stream_.next_out = reinterpret_cast<Bytef*>(result.data() + done);
      stream_.avail_out = static_cast<uInt>(result.size() - done);
      const int status = inflate(&stream_, Z_NO_FLUSH);
      result.resize(result.size() - stream_.avail_out);
      ended_ = status == Z_STREAM_END;
      if (status != Z_OK && !ended_)
        refuse("it is damaged: {}", stream_.msg != nullptr ? stream_.msg : "a member ends too soon");
    }
    return result;
  }

  const InputFile& file_;
  Member member_;
  std::uint64_t left_;
  std::uint64_t next_ = 0;
  std::uint64_t end_ = 0;
  uLong crc_ = 0;
  z_stream stream_{};
  Bytes input_;
  bool ended_ = false;
};

Bytes read_directory(const InputFile& file) {
  // The end record has 22 bytes and a comment. A zip64 locator of 20 may stand before it.
  const std::uint64_t reach = std::min<std::uint64_t>(file.size(), 20 + 22 + 0xffff);
  const Bytes tail = file.read(file.size() - reach, reach, "the archive's directory");
  const std::size_t at = as_text(tail).rfind("PK\5\6", reach - std::min<std::uint64_t>(reach, 22));
  if (at == std::string_view::npos) refuse("it is cut off or damaged: the archive has no directory");
  if (at < 20 || as_text(tail).substr(at - 20, 4) != "PK\6\7") {
    return file.read(little_endian(tail, at + 16, 4), little_endian(tail, at + 12, 4), "the archive's directory");
  }
  const Bytes record = file.read(little_endian(tail, at - 12, 8), 56, "the archive's directory");
  return file.read(little_endian(record, 48, 8), little_endian(record, 40, 8), "the archive's directory");
}

// Fields that are all ones have their value among the extra fields.
void widen(Member& member, std::span<const std::byte> extra) {
  for (std::size_t at = 0; at + 4 <= extra.size(); at += 4 + little_endian(extra, at + 2, 2)) {
    if (little_endian(extra, at, 2) != 1) continue;
    std::size_t next = at + 4;
    for (std::uint64_t* field : {&member.size, &member.packed_size, &member.offset}) {
      if (*field == 0xffffffff) *field = little_endian(extra, std::exchange(next, next + 8), 8);
    }
  }
}

}  // namespace

Contents read_npz(const InputFile& file) {
  const Bytes directory = read_directory(file);
  Contents contents;
  for (std::span<const std::byte> rest = directory; !rest.empty();) {
    const auto field = [&](std::size_t at, std::size_t width) { return little_endian(rest, at, width); };
    const std::size_t name_length = field(28, 2);
    const std::size_t length = 46 + name_length + field(30, 2) + field(32, 2);
    if (!as_text(rest).starts_with("PK\1\2") || length > rest.size()) refuse("the archive's directory is damaged");
    Member member{field(8, 2), field(10, 2), field(16, 4), field(20, 4), field(24, 4), field(42, 4)};
    widen(member, rest.subspan(46 + name_length, field(30, 2)));
    const std::string_view name = as_text(rest.subspan(46, name_length));
    rest = rest.subspan(length);
    // Folders, notes, and what macOS adds to a zip.
    if (!name.ends_with(".npy") || name.starts_with("__MACOSX/")) continue;
    contents[std::string(name.substr(0, name.size() - 4))] = [&file, member] {
      MemberReader reader(file, member);
      Array array =
          read_npy([&](std::uint64_t bytes, std::string_view what) { return reader.read(bytes, what); }, member.size);
      reader.finish();
      return array;
    };
  }
  if (contents.empty() && !directory.empty()) refuse("it is a zip archive with no .npy array in it");
  return contents;
}

}  // namespace wgx::io
