#include "io/zip.hpp"

#include <utility>

namespace wgx::io {
namespace {

struct ZipError : zip_error_t {
  explicit ZipError(int code = ZIP_ER_OK) : zip_error_t() { zip_error_init_with_code(this, code); }
  ZipError(const ZipError&) = delete;
  ZipError& operator=(const ZipError&) = delete;
  ~ZipError() { zip_error_fini(this); }
};

}  // namespace

std::unique_ptr<zip_source_t, ZipSource::Free> ZipSource::make() {
  std::unique_ptr<zip_source_t, Free> source(zip_source_function_create(call, this, nullptr));
  if (!source) throw std::bad_alloc();
  return source;
}

void ZipSource::raise() {
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

zip_int64_t ZipSource::call(void* self, void* data, zip_uint64_t bytes, zip_source_cmd_t command) {
  ZipSource& source = *static_cast<ZipSource*>(self);
  if (command == ZIP_SOURCE_SUPPORTS) return source.supported_;
  if (command == ZIP_SOURCE_FREE) return 0;
  if (command == ZIP_SOURCE_ERROR) {
    const ZipError failed(ZIP_ER_INTERNAL);
    return zip_error_to_data(&failed, data, bytes);
  }
  try {
    return source.answer_(command, data, bytes);
  } catch (...) {
    source.error_ = std::current_exception();
    return -1;
  }
}

ZipArchive open_archive(ZipSource& source, int flags) {
  auto handle = source.make();
  ZipError error;
  ZipArchive archive(zip_open_from_source(handle.get(), flags, &error));
  if (archive) {
    [[maybe_unused]] const zip_source_t* now_the_archives = handle.release();
    return archive;
  }
  source.raise();
  if (error.zip_err == ZIP_ER_MEMORY) throw std::bad_alloc();
  if (error.zip_err == ZIP_ER_INCONS) refuse("the archive's directory is damaged");
  refuse("it is cut off or damaged: the archive has no directory that can be read");
}

std::uint64_t sought(void* data, zip_uint64_t bytes, std::uint64_t position, std::uint64_t size) {
  ZipError error;
  const zip_int64_t result = zip_source_seek_compute_offset(position, size, data, bytes, &error);
  if (result < 0) refuse("it is cut off or damaged: the archive points outside itself");
  return result;
}

ZipSource::Answer reading_from(const InputFile& file) {
  return [&file, position = std::uint64_t{0}](zip_source_cmd_t command, void* data,
                                              zip_uint64_t bytes) mutable -> zip_int64_t {
    switch (command) {
      case ZIP_SOURCE_STAT: return give_size(data, file.size());
      case ZIP_SOURCE_TELL: return static_cast<zip_int64_t>(position);
      case ZIP_SOURCE_SEEK: position = sought(data, bytes, position, file.size()); return 0;
      case ZIP_SOURCE_READ:
        bytes = std::min(bytes, file.size() - position);
        file.read(position, {static_cast<std::byte*>(data), bytes}, "the archive");
        position += bytes;
        return static_cast<zip_int64_t>(bytes);
      default: return 0;
    }
  };
}

zip_int64_t give_size(void* data, std::uint64_t size) {
  auto* status = static_cast<zip_stat_t*>(data);
  zip_stat_init(status);
  status->valid = ZIP_STAT_SIZE;
  status->size = size;
  return sizeof(zip_stat_t);
}

}  // namespace wgx::io
