#include "platform/library.hpp"

#include <dlfcn.h>

namespace wgx::platform {

Library::Library(const char* name) {
  if (name == nullptr) return;
#ifdef __EMSCRIPTEN__
  error_ = "a browser loads no libraries";
#else
  handle_.reset(dlopen(name, RTLD_LAZY | RTLD_LOCAL));
  if (!handle_) error_ = dlerror();
#endif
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

const char* driver_advice() {
#if defined(__EMSCRIPTEN__)
  return "Use a browser that has WebGPU, on a page from https or localhost.";
#elif defined(__APPLE__)
  return "wgx needs a Mac with Metal.";
#else
  return Library(vulkan_loader())
             ? "Install the GPU's Vulkan driver: NVIDIA's comes with its graphics driver (a container needs "
               "NVIDIA_DRIVER_CAPABILITIES=all), and AMD's and Intel's are in mesa-vulkan-drivers."
             : "The Vulkan loader, libvulkan.so.1, is missing: install libvulkan1 or vulkan-loader, and the GPU's "
               "Vulkan driver.";
#endif
}

}  // namespace wgx::platform
