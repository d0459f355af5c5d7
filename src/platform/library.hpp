// A shared library that is loaded at run time.
#pragma once

#include <memory>
#include <string>

namespace wgx::platform {

class Library {
 public:
  // Its symbols stay its own.
  explicit Library(const char* name);

  // Whether it was found.
  explicit operator bool() const { return handle_ != nullptr; }
  // Why not.
  [[nodiscard]] const std::string& error() const { return error_; }
  // Null if there is none.
  [[nodiscard]] void* symbol(const char* name) const;

 private:
  struct Close {
    void operator()(void* handle) const;
  };
  std::unique_ptr<void, Close> handle_;
  std::string error_;
};

// The name of Vulkan's loader. Null on a system where GPUs are usually reached in another way.
const char* vulkan_loader();
// What to do where no GPU is found.
const char* driver_advice();

}  // namespace wgx::platform
