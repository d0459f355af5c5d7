// A user's shader, read for one entry point: what it binds, and its pipelines.
#pragma once

#include <filesystem>

#include "gpu/kernels/backend.hpp"
#include "schedule/run.hpp"
#include "shader/wgsl/types.hpp"
#include "shader/wgsl/usage.hpp"

namespace wgx::shader {

using wgsl::Overrides;
using wgsl::Type;

struct Variable {
  // Resources are in the order of their binding.
  enum class Kind : std::uint8_t { storage, texture, storage_texture, sampler, uniform, override_ };

  const wgsl::Declaration* declaration;
  std::string name;
  Kind kind;
  wgsl::Tokens written_type;  // With aliases followed.
  wgsl::TypePtr type{};       // Null for a texture or a sampler.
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

class Shader final : public schedule::ShaderRunner, public std::enable_shared_from_this<Shader> {
 public:
  // With `storage_format`, storage textures get that in place of their own: see rewrite.hpp.
  Shader(wgsl::Source source, std::string_view entry_name, std::string_view storage_format = {});

  // The same object for the same arguments, while they are among the last few.
  static std::shared_ptr<const Shader> cached(std::string_view text, const std::string& name, const std::string& entry);
  static std::shared_ptr<const Shader> cached(const wgsl::Source& source, std::string_view storage_format);

  // Raises, with a list of what the shader declares.
  template <class E = ArgumentError>
  [[noreturn]] void refuse(const std::string& message) const {
    fail<E>(label, "{}. The shader declares:{}", message, declarations());
  }

  [[nodiscard]] std::string_view title() const override { return label; }
  // The rule of ir::Shader: see run.cpp.
  [[nodiscard]] schedule::Nodes run(const ir::Shader& launch, const schedule::Call& call) const override;

  // The caller of these two holds the device's mutex. They raise if it does not compile or is over a limit.
  std::shared_ptr<const webgpu::Pipeline> pipeline(gpu::Backend& backend, const Overrides& overrides) const;
  void validate(gpu::Backend& backend) const;

  const wgsl::Module module;
  const wgsl::Declaration* const entry;
  const std::string label;
  const wgsl::Names reached;
  const std::string storage_format;
  // In the order of declaration.
  std::vector<Variable> variables;
  // Those that are bound, in the order of their binding.
  std::vector<const Variable*> slots;
  std::map<std::string, Target, std::less<>> targets;
  bool reads_thread_id = false;

 private:
  void read_variables();
  void refuse_writes_to_inputs() const;
  void add_targets(const Target& target);
  [[nodiscard]] std::string declarations() const;
  [[nodiscard]] std::array<std::uint32_t, 3> checked_workgroup_size(const webgpu::Capabilities& device,
                                                                    const Overrides& overrides) const;

  std::string key_;
  std::string rewritten_;
};

using ShaderPtr = std::shared_ptr<const Shader>;

// A file's text, as it was saved.
std::string read_shader_file(const std::filesystem::path& path, std::string_view function);

}  // namespace wgx::shader
