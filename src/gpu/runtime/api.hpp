// A library that implements WebGPU: the table through which every call goes, and what the standard leaves to each. An
// object is only ever given to the library that made it.
#pragma once

#include <webgpu.h>

#include <optional>
#include <string>
#include <vector>

#include "platform/library.hpp"

namespace wgx::webgpu {

class BlobCache;
struct Capabilities;

// A shader compiler's first error.
struct Complaint {
  // Both count from 1. The line is 0 where it names no place.
  std::size_t line = 0;
  std::size_t column = 0;
  std::string headline;
  std::vector<std::string> details{};
};

// Our own kernels may run without the compiler's clamps and loop counters, unless a test has them checked. Users'
// shaders keep those, and cannot use matrix units.
enum class Trust : std::uint8_t { none, checked, own };

class Api {
 public:
  Api() = default;
  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;
  virtual ~Api() = default;

#define WGX_WEBGPU(name) decltype(&wgpu##name) name = nullptr;  // NOLINT(*-macro-parentheses)
#include "gpu/runtime/api.def"
#undef WGX_WEBGPU

  [[nodiscard]] virtual std::string_view name() const = 0;
  // The caller owns them. It is called once.
  virtual std::vector<WGPUAdapter> find_adapters() = 0;
  // Asks for those of its own features that are there. `adapter` may be null.
  virtual void add_features(WGPUAdapter adapter, Capabilities& capabilities) const = 0;
  // It calls back before it returns. The cache may be null, and outlives the device.
  virtual void request_device(WGPUAdapter adapter, WGPUDeviceDescriptor descriptor, BlobCache* cache,
                              WGPURequestDeviceCallbackInfo answer) const = 0;
  // Runs the callbacks that are due.
  virtual void poll(WGPUDevice device) const = 0;
  // Called between polls while waiting, for a runtime that answers only when it is given the thread.
  virtual void yield() const {}
  // The source need not enable subgroups.
  [[nodiscard]] virtual WGPUShaderModule create_module(WGPUDevice device, const Capabilities& capabilities,
                                                       std::string_view source, Trust trust) const = 0;
  // Of the error that a module or a pipeline gave.
  [[nodiscard]] virtual Complaint complaint(std::string_view error) const = 0;
  [[nodiscard]] virtual double tick_seconds(WGPUQueue queue) const = 0;

 protected:
  // Fills the table. These raise NoDeviceError if the library lacks a function.
  void load(const platform::Library& library, const std::string& path);
  static void* symbol(const platform::Library& library, const std::string& path, const char* name);
};

// The runtime that wgx is linked with: wgpu-native, as are programs that share a device with it, or the browser's. None
// of these is ever destroyed: drivers unload at exit in no reliable order.
Api& linked_runtime();
Api& new_wgpu(platform::Library library, const std::string& path);
Api& new_dawn(platform::Library library, const std::string& path);

}  // namespace wgx::webgpu
