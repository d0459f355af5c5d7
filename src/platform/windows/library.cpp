#include "platform/library.hpp"

#include <system_error>

#include "platform/files.hpp"
#include "platform/windows/system.hpp"

namespace wgx::platform {

Library::Library(const char* name)
    : handle_(name != nullptr ? LoadLibraryW(to_path(name).make_preferred().c_str()) : nullptr) {
  if (!handle_ && name != nullptr) error_ = std::system_category().message(static_cast<int>(GetLastError()));
}

void* Library::symbol(const char* name) const {
  return handle_ ? reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_.get()), name)) : nullptr;
}

void Library::Close::operator()(void* handle) const { FreeLibrary(static_cast<HMODULE>(handle)); }

const char* vulkan_loader() { return "vulkan-1.dll"; }

const char* driver_advice() { return "Install the GPU maker's graphics driver, which brings Vulkan and Direct3D 12."; }

}  // namespace wgx::platform
