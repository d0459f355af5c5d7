// The table through which every call of WebGPU goes. An object is only ever given to the table that made it.
#pragma once

#include <webgpu.h>
#include <wgpu.h>

namespace wgx::webgpu {

struct Api {
#define WGX_WEBGPU(name) decltype(&wgpu##name) name;  // NOLINT(*-macro-parentheses)
#include "gpu/runtime/api.def"
#undef WGX_WEBGPU
};

// That of the library which wgx is linked with, as are programs that share a device with it.
const Api& wgpu_native();

}  // namespace wgx::webgpu
