// Compiled kernels.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>

#include "gpu/runtime/context.hpp"

namespace wgx::webgpu {

// The most bytes of run-time parameters.
inline constexpr std::uint32_t max_parameter_bytes = 4096;

// What a kernel binds: storage buffers from 0 up, and then its parameters.
struct Signature {
  std::uint32_t buffers = 0;
  std::uint32_t written = 1;  // A bit for each buffer.
  // 0 where the parameters are a uniform, because the device has no room for them among its immediates.
  std::uint32_t immediate_bytes = 0;
};

struct Pipeline {
  std::string name;
  std::string source;
  Signature signature;
  WGPUBindGroupLayout bindings = nullptr;
  PipelineHandle handle;

  // These are for a CustomKernel.
  BindGroupLayoutHandle own_bindings{};
  std::uint64_t id = 0;
  // Whether its uniforms are bound with dynamic offsets, of which a device allows few.
  bool dynamic_uniforms = false;
  bool reports = false;
  std::array<std::uint32_t, 3> workgroup_size{};
};

// A user's shader. Its variables are in group 0 and numbered from 0: storage buffers, textures and samplers, uniforms.
struct CustomKernel {
  struct Slot {
    enum class Kind : std::uint8_t { read, written, texture, storage_texture, sampler, uniform };

    Kind kind = Kind::read;
    std::uint64_t least_bytes = 0;
    WGPUTextureFormat format = WGPUTextureFormat_Undefined;
  };

  std::string name;
  std::string source;
  std::string entry;
  std::vector<Slot> slots;
  std::array<std::uint32_t, 3> workgroup_size{};
  // Whether one of its buffers is a Report.
  bool reports = false;
};

// From WGSL's name for one of the three that wgx uses.
inline WGPUTextureFormat texture_format(std::string_view name) {
  if (name == "rgba32float") return WGPUTextureFormat_RGBA32Float;
  return name == "rgba16float" ? WGPUTextureFormat_RGBA16Float : WGPUTextureFormat_RGBA8Unorm;
}

class Guard;

// The caller holds the device's mutex.
class Pipelines {
 public:
  // `guard` may be null.
  Pipelines(Context& context, Guard* guard) : context_(context), guard_(guard) {}

  // Null if nothing has been compiled under this key.
  [[nodiscard]] std::shared_ptr<const Pipeline> find(const std::string& key);
  // `source` defines `main` and `struct Parameters`. The variable `p`, of that type, is added to it.
  std::shared_ptr<const Pipeline> compile(const std::string& key, std::string name, std::string source,
                                          std::size_t buffers, std::size_t parameter_words, std::uint32_t written = 1);

  // Null if it does not compile, and then it sets the complaint.
  std::shared_ptr<const Pipeline> compile(const std::string& key, const CustomKernel& kernel, Complaint& complaint);
  // What the compiler has against a module.
  std::optional<Complaint> complaint(std::string_view source);

  std::uint64_t compiles = 0;

 private:
  struct Entry {
    std::shared_ptr<const Pipeline> pipeline;
    std::uint64_t last_use = 0;
  };

  WGPUBindGroupLayout binding_layout(const Signature& signature);
  BindGroupLayoutHandle create_layout(std::span<const WGPUBindGroupLayoutEntry> entries);
  ShaderHandle create_module(std::string_view source, Trust trust);
  // Makes its handle and keeps it, or gives the compiler's words.
  std::string build(const std::string& key, const std::shared_ptr<Pipeline>& pipeline, std::string_view entry,
                    Trust trust);

  Context& context_;
  Guard* guard_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, bool>, BindGroupLayoutHandle> layouts_;
  std::unordered_map<std::string, Entry> cache_;
  std::uint64_t clock_ = 0;
};

}  // namespace wgx::webgpu
