// Matching a call's arguments with a shader's variables, and checking them. Nothing here touches the shader's device.
#pragma once

#include "shader/inputs.hpp"
#include "shader/shader.hpp"
#include "wgx/kernel.hpp"

namespace wgx::shader {

// What one variable gets.
struct Bound {
  // One of these three: a tensor; host data; or bytes that were made from numbers.
  const Tensor* tensor = nullptr;
  const HostArray* host = nullptr;
  std::vector<std::byte> bytes;
  // Holds `tensor` or `host`, where the caller's had another dtype.
  std::shared_ptr<const Input> converted;

  // For a tensor that was given by reference.
  Tensor* target = nullptr;
  // The bytes that were given.
  std::uint64_t size = 0;
  // The parts of `bytes` that have been set.
  std::vector<const Target*> parts;

  [[nodiscard]] bool is_given() const { return tensor != nullptr || host != nullptr || !parts.empty(); }
  // Whether it is a Tensor with no value, which is to become zeros.
  [[nodiscard]] bool is_new() const { return tensor != nullptr && !detail::Access::node(*tensor); }
};

// It points into the shader and the arguments.
class Arguments {
 public:
  // Textures and samplers are the caller's to bind.
  Arguments(const Shader& shader, std::span<const KernelArgument> given, Overrides constants = {});

  const Bound& operator[](const Variable& variable) const { return bound[&variable - shader.variables.data()]; }

  const Shader& shader;
  std::vector<Bound> bound;  // For each variable.
  Overrides overrides;
  // Of the longest array that is used.
  std::optional<std::uint64_t> elements;

 private:
  const Target& target_of(const KernelArgument::Name& name, std::size_t& position) const;
  void set(const Target& target, const KernelArgument& argument);
  void set_numbers(const Target& target, const Input& input);
  void require_whole(const Target& target) const;
};

// The value of an override, checked.
double override_value(const Shader& shader, std::string_view name, double value);

}  // namespace wgx::shader
