// A shared library that is loaded at run time.
#pragma once

#include <memory>

namespace wgx::platform {

class Library {
 public:
  // Its symbols stay its own.
  explicit Library(const char* name);

  // Whether it was found.
  explicit operator bool() const { return handle_ != nullptr; }
  // Null if there is none.
  [[nodiscard]] void* symbol(const char* name) const;

 private:
  struct Close {
    void operator()(void* handle) const;
  };
  std::unique_ptr<void, Close> handle_;
};

// The name of Vulkan's loader. Null on a system where GPUs are usually reached in another way.
const char* vulkan_loader();

}  // namespace wgx::platform
