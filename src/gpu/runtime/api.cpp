#include "gpu/runtime/api.hpp"

#include "core/fail.hpp"

namespace wgx::webgpu {

void* Api::symbol(const platform::Library& library, const std::string& path, const char* name) {
  void* found = library.symbol(name);
  if (found == nullptr) {
    fail<NoDeviceError>("device",
                        "{} lacks {}, so it is not a WebGPU runtime of a version that wgx takes: wgpu-native 29, or "
                        "the Dawn of litert-lm-api 0.18.1",
                        path, name);
  }
  return found;
}

void Api::load(const platform::Library& library, const std::string& path) {
  // NOLINTNEXTLINE(*-macro-parentheses)
#define WGX_WEBGPU(name) name = reinterpret_cast<decltype(name)>(symbol(library, path, "wgpu" #name));
#include "gpu/runtime/api.def"
#undef WGX_WEBGPU
}

}  // namespace wgx::webgpu
