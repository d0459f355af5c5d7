// Compiled kernels.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <unordered_map>

#include "webgpu/context.hpp"

namespace wgx::webgpu {

// The most bytes of run-time parameters.
inline constexpr std::uint32_t max_parameter_bytes = 4096;

// What a kernel binds: storage buffers from 0 up, and then its parameters.
struct Signature {
  std::uint32_t buffers = 0;
  std::uint32_t written = 1;  // A bit for each buffer.
  // 0 where the parameters are a uniform, because the device has no room for them among its push constants.
  std::uint32_t push_constant_bytes = 0;

  friend auto operator<=>(const Signature&, const Signature&) = default;
};

struct Pipeline {
  std::string name;
  std::string source;
  Signature signature;
  WGPUBindGroupLayout bindings = nullptr;
  PipelineHandle handle;
};

// The caller holds the device's mutex.
class Pipelines {
 public:
  explicit Pipelines(Context& context) : context_(context) {}

  // Null if nothing has been compiled under this key.
  [[nodiscard]] std::shared_ptr<const Pipeline> find(const std::string& key);
  // `source` defines `main` and `struct Parameters`. The variable `p`, of that type, is added to it.
  std::shared_ptr<const Pipeline> compile(const std::string& key, std::string name, std::string source,
                                          std::size_t buffers, std::size_t parameter_words, std::uint32_t written = 1);

  std::uint64_t compiles = 0;

 private:
  struct Entry {
    std::shared_ptr<const Pipeline> pipeline;
    std::uint64_t last_use = 0;
  };

  WGPUBindGroupLayout binding_layout(const Signature& signature);

  Context& context_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, bool>, BindGroupLayoutHandle> layouts_;
  std::unordered_map<std::string, Entry> cache_;
  std::uint64_t clock_ = 0;
};

}  // namespace wgx::webgpu
