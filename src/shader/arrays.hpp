// How the caller's arrays and numbers lie in a shader's types.
#pragma once

#include "shader/inputs.hpp"
#include "shader/shader.hpp"

namespace wgx::shader {

// How many elements its array has when `bytes` are bound. Unset if it is no array, and does not end in one.
std::optional<std::uint64_t> element_count(const Type& type, std::uint64_t bytes);

// Whether `bytes` are all of a type of fixed size, with or without the padding at its end.
bool fits_fixed(const Type& type, std::uint64_t bytes);

// For an error: where a struct's members lie, after a semicolon, or "".
std::string layout_of(const Type& type);

// The size of a tensor or of host data, of which one is null. Raises unless it suits the variable.
std::uint64_t checked_bytes(const Shader& shader, const Variable& variable, const Tensor* tensor,
                            const HostArray* host);

// Raises unless the bytes hold an element. A launch of no threads needs none.
void check_size(const Shader& shader, const Variable& variable, std::uint64_t bytes);

// Also raises unless the device can bind that many bytes.
void check_binding(const gpu::Backend& backend, const Shader& shader, const Variable& variable, std::uint64_t bytes);

// Writes numbers in WGSL's layout. There are enough for the type, or for several elements of an open array.
void encode(const Shader& shader, const Target& target, std::span<const Scalar> numbers, std::byte* out);

// What an array is converted to, for a variable that is only read. Unset if it is bound as it is, or refused.
std::optional<DType> dtype_for_reading(const Type& type, DType given);

struct ArrayForm {
  DType dtype = float32;
  Shape shape;
};
// A tensor for a storage variable with elements of this shape, which a type of fixed size ignores.
ArrayForm form_for(const Type& type, const Shape& elements, std::string_view function);

}  // namespace wgx::shader
