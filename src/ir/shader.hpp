// The primitive for a launch of a user's shader.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ir/type.hpp"

namespace wgx::ir {

// A shader that has been read. src/shader has all that is known of it.
class ShaderCode {
 public:
  virtual ~ShaderCode() = default;
  [[nodiscard]] virtual std::string_view title() const = 0;
};

// Its inputs are the arrays that the shader uses, and its outputs those that it writes. It works in place.
struct Shader {
  struct Array {
    std::size_t input = 0;
    std::uint64_t bytes = 0;

    WGX_PRIMITIVE(Array, "", input, bytes);
  };

  std::shared_ptr<const ShaderCode> code;
  // A CpuFunction to run in its place, or null.
  std::shared_ptr<const void> cpu_function;
  // For each storage variable that is bound. Two that are written may share an input.
  std::vector<Array> arrays;
  // The inputs that become outputs.
  std::vector<std::size_t> written;
  // For each variable. Those of others than uniforms are empty.
  std::vector<std::vector<std::byte>> uniforms;
  std::map<std::string, double, std::less<>> overrides;
  // See shader::Grid.
  Shape threads;
  Shape workgroups;
  std::optional<std::uint64_t> elements;

  WGX_PRIMITIVE(Shader, "shader", code, arrays, written, overrides, threads, workgroups, elements);
  [[nodiscard]] Types infer(InputTypes in) const {
    Types types;
    for (const std::size_t input : written) types.push_back(*in[input]);
    return types;
  }
};

}  // namespace wgx::ir
