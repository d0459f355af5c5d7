#include "gpu/runtime/api.hpp"

namespace wgx::webgpu {

const Api& wgpu_native() {
  static constexpr Api api{
#define WGX_WEBGPU(name) &wgpu##name,
#include "gpu/runtime/api.def"
#undef WGX_WEBGPU
  };
  return api;
}

}  // namespace wgx::webgpu
