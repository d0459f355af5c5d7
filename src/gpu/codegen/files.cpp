#include "gpu/codegen/text.hpp"

namespace wgx::wgsl {

const std::vector<File>& files() {
  static const auto* const table = new std::vector<File>{
#include "wgsl_files.inc"
  };
  return *table;
}

}  // namespace wgx::wgsl
