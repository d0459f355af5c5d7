// libzip, over our own files and with our own errors.
#pragma once

#include <zip.h>

#include <exception>
#include <functional>

#include "core/file.hpp"

namespace wgx::io {

// Answers libzip's requests of one source of data. An exception cannot pass through libzip, so it is kept for raise().
class ZipSource {
 public:
  using Answer = std::function<zip_int64_t(zip_source_cmd_t command, void* data, zip_uint64_t bytes)>;

  // `answer` gets the commands in the bitmap `supported`, but for those that every source answers alike.
  ZipSource(zip_int64_t supported, Answer answer) : supported_(supported), answer_(std::move(answer)) {}
  ZipSource(const ZipSource&) = delete;
  ZipSource& operator=(const ZipSource&) = delete;
  ~ZipSource() = default;

  struct Free {
    void operator()(zip_source_t* source) const { zip_source_free(source); }
  };
  // This outlives it.
  std::unique_ptr<zip_source_t, Free> make();
  // Raises what `answer` raised, if it did.
  void raise();

 private:
  static zip_int64_t call(void* self, void* data, zip_uint64_t bytes, zip_source_cmd_t command);

  zip_int64_t supported_;
  Answer answer_;
  std::exception_ptr error_;
};

struct DiscardArchive {
  void operator()(zip_t* archive) const { zip_discard(archive); }
};
using ZipArchive = std::unique_ptr<zip_t, DiscardArchive>;

// `flags` are zip_open's. The source outlives it.
ZipArchive open_archive(ZipSource& source, int flags);

// Where a request to seek leads, in data of that size.
std::uint64_t sought(void* data, zip_uint64_t bytes, std::uint64_t position, std::uint64_t size);
// Answers the requests of one who reads that file, and gives 0 for others.
ZipSource::Answer reading_from(const InputFile& file);
// Whether a member of that name is an array, and not a folder, a note, or what macOS adds to a zip.
inline bool is_array_member(std::string_view name) { return name.ends_with(".npy") && !name.starts_with("__MACOSX/"); }
// Answers a request for the size.
zip_int64_t give_size(void* data, std::uint64_t size);

}  // namespace wgx::io
