// An operation, whichever form it was given in.
#pragma once

#include "core/dtype.hpp"
#include "shader/shader.hpp"
#include "wgx/ops.hpp"

namespace wgx::named {

struct Parameter {
  enum class Role : std::uint8_t {
    required,
    optional,
    output,   // A shader's variable that it writes, and that starts as zeros if it is not given.
    setting,  // A shader's uniform or override. The kernel checks these itself.
  };

  std::string name;
  Role role = Role::required;
  std::optional<Scalar> default_value{};
};

struct Call {
  const std::string& name;
  // Checked against the parameters, with the defaults. A shader takes them, so that it can write a pipe's data in
  // place.
  Inputs& inputs;
  const RunOptions& options;
  const Device& device;
  // For autotune.
  std::optional<std::uint32_t> workgroup_size{};

  // On the device. Numbers stay plain.
  [[nodiscard]] std::map<std::string, Argument> arguments() const;
};

struct Definition {
  std::string form;
  std::vector<Parameter> parameters;
  std::vector<std::string> outputs;
  std::string summary;
  // Gives a tensor for each output.
  std::function<std::vector<Tensor>(const Call&)> run;

  // For the two forms that are WGSL.
  shader::ShaderPtr shader{};
  bool has_cpu_function = false;
  // For a declaration: where its workgroup size is in the tuning cache.
  std::string tuning_key{};
};

using DefinitionPtr = std::shared_ptr<const Definition>;

// The name that stands for each element's index.
inline constexpr std::string_view index_name = "i";

// Raises unless names are identifiers and distinct, and gives the defaults to their parameters.
DefinitionPtr finished(Definition definition, const std::map<std::string, Scalar>& defaults);

// Each element's row-major index, as int32.
Tensor indices(const Shape& shape, const Device& device);

DefinitionPtr from_formula(std::string_view formula, const DefineOptions& options, std::string_view form = "formula");

// For map(), whose body is an expression: the text before and after it.
struct Wrapper {
  std::string before;
  std::string after;
};

DefinitionPtr from_declaration(const Declaration& declaration, const Wrapper& wrapper = {});

// What a declared operation's shader sees a dtype as.
inline std::string wgsl_type(DType dtype) { return std::string(name(lane_of(dtype))); }

using Registry = std::map<std::string, DefinitionPtr, std::less<>>;

const Registry& built_ins();

// Raises if there is none.
DefinitionPtr definition_of(const Operation& operation);

}  // namespace wgx::named
