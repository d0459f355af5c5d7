#include "core/file.hpp"

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

namespace wgx {

namespace fs = std::filesystem;

void refuse_with_errno(std::string_view action) {
  refuse("cannot {} it: {}", action, std::generic_category().message(errno));
}

InputFile::InputFile(std::span<const std::byte> bytes) : memory_(bytes), size_(bytes.size()) {}

InputFile::InputFile(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) refuse("it is a folder");
  if (fs::is_other(path, error)) refuse("it is a pipe or a device, not a file");
  file_ = platform::open_to_read(path);
  if (!file_) refuse_with_errno("open");
  const std::optional<std::uint64_t> size = platform::size_of(file_.get());
  if (!size) refuse_with_errno("read");
  size_ = *size;
}

void InputFile::require(std::uint64_t offset, std::uint64_t bytes, std::string_view what) const {
  if (offset > size_ || bytes > size_ - offset) {
    refuse("it is cut off or damaged: {} needs {} bytes from byte {}, and the file has {}", what, bytes, offset, size_);
  }
}

Bytes InputFile::read(std::uint64_t offset, std::uint64_t bytes, std::string_view what) const {
  require(offset, bytes, what);
  if (bytes > PTRDIFF_MAX) throw std::bad_alloc();
  Bytes result(bytes);
  read(offset, result, what);
  return result;
}

void InputFile::read(std::uint64_t offset, std::span<std::byte> bytes, std::string_view what) const {
  require(offset, bytes.size(), what);
  if (!file_) return static_cast<void>(std::ranges::copy(memory_.subspan(offset, bytes.size()), bytes.begin()));
  if (!platform::seek(file_.get(), offset)) refuse_with_errno("read");
  if (!bytes.empty() && std::fread(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
    if (std::ferror(file_.get()) != 0) refuse_with_errno("read");
    refuse("it got shorter while it was being read");
  }
}

OutputFile::OutputFile(const fs::path& path) : target_(platform::file_behind(path)) {
  std::error_code error;
  const fs::file_status status = fs::status(target_, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) refuse("it exists, and is not a plain file");
  if (fs::exists(status) && !platform::can_write(target_)) refuse_with_errno("write");
  temporary_ = target_.parent_path() / text(".wgx-{:08x}.tmp", std::random_device()());
  file_ = platform::create_file(temporary_);
  if (!file_) refuse_with_errno("write");
  if (fs::exists(status)) fs::permissions(temporary_, status.permissions(), error);
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  file_.reset();
  if (kept_) fs::resize_file(target_, *kept_, ignored);
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
  try {
    if (!replaced_.empty()) log_message(LogLevel::warning, where_it_went_);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the caller's log failed, and nothing else can tell them.
  }
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
    refuse_with_errno("write");
  position_ += bytes.size();
}

void OutputFile::seek(std::uint64_t position) {
  if (!platform::seek(file_.get(), position)) refuse_with_errno("write");
  position_ = position;
}

void OutputFile::set_target_aside() {
  std::error_code missing;
  if (!fs::exists(target_, missing) || fs::is_empty(target_, missing)) return;
  fs::path aside = target_.parent_path() / text("replaced-{:08x}", std::random_device()());
  aside += target_.extension();
  where_it_went_ = text("{} may be cut short, so the file that it replaces is kept as {}", platform::to_text(target_),
                        platform::to_text(aside.filename()));
  if (const std::error_code error = platform::replace_file(target_, aside))
    refuse("cannot replace it: {}", error.message());
  replaced_ = aside;
}

void OutputFile::drop_replaced() {
  std::error_code ignored;
  if (!replaced_.empty()) fs::remove(std::exchange(replaced_, {}), ignored);
}

void OutputFile::replace_target() {
  if (temporary_.empty()) return;
  if (const std::error_code error = platform::replace_file(temporary_, target_))
    refuse("cannot replace it: {}", error.message());
  temporary_.clear();
}

void OutputFile::keep_so_far() {
  if (std::fflush(file_.get()) != 0) refuse_with_errno("write");
  if (!temporary_.empty()) set_target_aside();
  replace_target();
  kept_ = position_;
}

void OutputFile::finish() {
  if (file_ && !platform::flush_to_disk(file_.get())) refuse_with_errno("write");
  file_.reset();
}

void OutputFile::commit() {
  finish();
  kept_.reset();
  replace_target();
}

}  // namespace wgx
