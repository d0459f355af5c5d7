// Reading files with their size in view, and writing them whole or not at all.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/fail.hpp"
#include "platform/files.hpp"

namespace wgx {

using Bytes = std::vector<std::byte>;

class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  // Over bytes that outlive it.
  explicit InputFile(std::span<const std::byte> bytes);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  // Raises, before it allocates, if the range is not all in the file. `what` names the range.
  [[nodiscard]] Bytes read(std::uint64_t offset, std::uint64_t bytes, std::string_view what) const;
  void read(std::uint64_t offset, std::span<std::byte> bytes, std::string_view what) const;
  void require(std::uint64_t offset, std::uint64_t bytes, std::string_view what) const;

 private:
  platform::File file_;
  std::span<const std::byte> memory_;  // Where there is no file.
  std::uint64_t size_ = 0;
};

// Writes a temporary file beside the target, which commit() then replaces.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view bytes) { write(std::as_bytes(std::span(bytes))); }
  // Later writes go over what is there.
  void seek(std::uint64_t position);
  [[nodiscard]] std::uint64_t position() const { return position_; }
  // Puts the file in its place already. What has been written by now stays there, even with no commit. The file
  // that it replaces may be where the rest comes from, so that stays beside it, with a warning, until drop_replaced().
  void keep_so_far();
  void drop_replaced();
  // Does all that can fail for lack of room. Only commit() may follow.
  void finish();
  void commit();

 private:
  void set_target_aside();
  void replace_target();

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::filesystem::path replaced_;
  std::string where_it_went_;
  platform::File file_;
  std::uint64_t position_ = 0;
  std::optional<std::uint64_t> kept_;
};

// about_file() puts the function's name and the file's before the message.
template <class E = FileError, class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... arguments) {
  throw E(text(format, std::forward<Args>(arguments)...));
}

[[noreturn]] void refuse_with_errno(std::string_view action);

// Names the function and the file in any error.
template <class Work>
auto about_file(std::string_view function, const std::filesystem::path& path, Work work) {
  try {
    return work();
  } catch (const IndexError&) {
    throw;  // It is about how the tensor was made.
  } catch (const AssertionError&) {
    throw;
  } catch (const CancelledError&) {
    throw;
  } catch (Error& error) {
    std::string_view cause = error.what();
    if (cause.starts_with('[')) cause.remove_prefix(cause.find("] ") + 2);
    reword(error, text("[{}] {}: {}", function, platform::to_text(path), cause));
    throw;
  } catch (const std::bad_alloc&) {
    fail<OutOfMemoryError>(function, "{}: the host has no room for it", platform::to_text(path));
  }
}

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::uint64_t little_endian(std::span<const std::byte> bytes, std::size_t at, std::size_t width) {
  if (at > bytes.size() || width > bytes.size() - at) refuse("a header ends too soon");
  std::uint64_t value = 0;
  for (std::size_t i = width; i-- > 0;) value = value << 8U | std::to_integer<std::uint64_t>(bytes[at + i]);
  return value;
}

inline void append_little_endian(std::string& out, std::uint64_t value, std::size_t width) {
  for (std::size_t i = 0; i < width; ++i) out += static_cast<char>(value >> (8 * i));
}

}  // namespace wgx
