#include "platform/files.hpp"

namespace wgx::platform {

namespace fs = std::filesystem;

fs::path file_behind(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40 && fs::is_symlink(path, error); ++hops)
    path = path.parent_path() / fs::read_symlink(path, error);
  const fs::path folder = fs::canonical(path.has_parent_path() ? path.parent_path() : ".", error);
  return error ? path : folder / path.filename();
}

// Only the file system knows whether it tells capitals apart, and only of a file that exists.
bool is_one_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return file_behind(a) == file_behind(b) || (fs::equivalent(a, b, missing) && fs::hard_link_count(a, missing) == 1);
}

}  // namespace wgx::platform
