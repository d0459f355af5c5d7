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

}  // namespace wgx::platform
