// Trying the arithmetic that the math library relies on, since shader compilers promise little of it.
#pragma once

#include "gpu/codegen/text.hpp"
#include "gpu/runtime/runtime.hpp"

namespace wgx::gpu {

// The names of the facts that do not hold with the library in that form.
std::vector<std::string_view> probe(webgpu::Runtime& runtime, wgsl::Arithmetic arithmetic);

// Gives `hoped`, or else the first safer form in which `failures` finds none. Raises NoDeviceError if there is none.
wgsl::Arithmetic first_sound(wgsl::Arithmetic hoped,
                             const std::function<std::vector<std::string_view>(wgsl::Arithmetic)>& failures,
                             std::string_view device);

// For a runtime that has just opened. It is found once for each adapter.
wgsl::Arithmetic trusted_arithmetic(webgpu::Runtime& runtime, const webgpu::Adapter& adapter);

}  // namespace wgx::gpu
