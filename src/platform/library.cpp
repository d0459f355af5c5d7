#include "platform/library.hpp"

#include <dlfcn.h>

namespace wgx::platform {

Library::Library(const char* name) : handle_(name != nullptr ? dlopen(name, RTLD_LAZY | RTLD_LOCAL) : nullptr) {
  if (!handle_ && name != nullptr) error_ = dlerror();
}

void* Library::symbol(const char* name) const { return handle_ ? dlsym(handle_.get(), name) : nullptr; }

void Library::Close::operator()(void* handle) const { dlclose(handle); }

const char* vulkan_loader() {
#ifdef __linux__
  return "libvulkan.so.1";
#else
  return nullptr;
#endif
}

}  // namespace wgx::platform
