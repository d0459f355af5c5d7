// A user's shader, read for one entry point: what it binds, and its pipelines.
#pragma once

#include <filesystem>

#include "gpu/kernels/backend.hpp"
#include "schedule/run.hpp"
#include "shader/printing.hpp"

namespace wgx::shader {

using wgsl::Overrides;
using wgsl::Type;

// WebGPU binds memory for writing only once. So where two variables of one type are given the same, the later slot is
// compiled as the earlier one, which it maps to.
using Twins = std::map<std::size_t, std::size_t>;

struct Variable {
  // Resources are in the order of their binding.
  enum class Kind : std::uint8_t { storage, texture, storage_texture, sampler, uniform, override_ };

  const wgsl::Node* declaration;
  std::string name;
  Kind kind;
  const wgsl::Node* written_type;  // With aliases followed.
  wgsl::TypePtr type{};            // Null for a texture or a sampler.
  std::uint32_t group = 0;
  std::uint32_t binding = 0;
  bool used = false;
  bool written = false;
  bool measured = false;  // By arrayLength.
};

// What a name sets: a variable, or one of its members.
struct Target {
  std::size_t variable;
  std::uint64_t offset;
  const Type* type;
  std::string path;  // "params.light.color"
  bool ambiguous = false;
};

struct ShaderOptions {
  std::string entry{};
  // As KernelOptions::bounds.
  std::string bounds{};
  // For a filter, whose storage textures get this in place of their own format, and whose variables need no numbers.
  std::string storage_format{};

  friend bool operator==(const ShaderOptions&, const ShaderOptions&) = default;
};

class Shader final : public schedule::ShaderRunner,
                     public backend::ShaderCheck::Reader,
                     public std::enable_shared_from_this<Shader> {
 public:
  Shader(wgsl::Source source, ShaderOptions given);

  // The same object for the same arguments, while they are among the last few.
  static std::shared_ptr<const Shader> cached(std::string_view text, const std::string& name,
                                              const ShaderOptions& options);
  static std::shared_ptr<const Shader> cached(const wgsl::Source& source, const ShaderOptions& options);

  // Raises, with a list of what the shader declares.
  template <class E = ArgumentError>
  [[noreturn]] void refuse(const std::string& message) const {
    fail<E>(label, "{}. The shader declares:{}", message, declarations());
  }

  [[nodiscard]] std::string_view title() const override { return label; }
  // The rule of ir::Shader: see run.cpp.
  [[nodiscard]] schedule::Nodes run(const ir::Shader& launch, const schedule::Call& call) const override;
  // See faults.cpp.
  [[noreturn]] void raise(const backend::Report::Slot& words, const DeviceInfo& device) const override;

  // The caller of these two holds the device's mutex. They raise if it does not compile or is over a limit.
  std::shared_ptr<const webgpu::Pipeline> pipeline(gpu::Backend& backend, const Overrides& overrides,
                                                   const Twins& twins = {}) const;
  // For any values of its overrides.
  void validate(gpu::Backend& backend) const;

  const wgsl::Module module;
  const ShaderOptions options;
  const bool checks_bounds;
  const wgsl::Node* const entry;
  const std::string label;
  // The items that the entry point needs, each after those that it uses.
  const std::vector<const wgsl::Node*> reached;
  // With no values for overrides.
  const wgsl::Analysis analysis;
  const Prints prints;
  // In the order of declaration.
  std::vector<Variable> variables;
  // Those that are bound, in the order of their binding.
  std::vector<const Variable*> slots;
  std::map<std::string, Target, std::less<>> targets;
  bool reads_thread_id = false;
  // Whether they meet at barriers or in subgroups, so that spare ones must run too.
  bool threads_cooperate = false;

 private:
  void read_variables();
  void read_calls();
  void validate(gpu::Backend& backend, const wgsl::Analysis& known) const;
  void add_targets(const Target& target);
  [[nodiscard]] std::string declarations() const;
  [[nodiscard]] std::array<std::uint32_t, 3> checked_workgroup_size(const webgpu::Capabilities& device,
                                                                    const wgsl::Analysis& known) const;

  std::string key_;
};

// Whether that built-in function needs the other threads to call it too.
inline bool is_cooperative(std::string_view name) {
  return name.ends_with("Barrier") || name == "workgroupUniformLoad" || name.starts_with("subgroup") ||
         name.starts_with("quad");
}

// What WebGPU promises for one.
inline constexpr std::uint64_t max_uniform_size = 65536;

using ShaderPtr = std::shared_ptr<const Shader>;

// A file's text, as it was saved.
std::string read_shader_file(const std::filesystem::path& path, std::string_view function);

}  // namespace wgx::shader
