// Matrix units' kernels load an *octet* at a time: 8 halves that follow each other along one axis.
#pragma once

#include "gpu/kernels/backend.hpp"

namespace wgx::gpu {

// Whether the operand's octets along that axis start at multiples of 16 bytes. The last may be short.
bool has_octets(const Operand& operand, std::size_t axis);

// That of a dense array of octets, of which the last along the axis is filled up with zeros. It counts in octets.
Layout octet_layout(const Layout& layout, std::size_t axis);

// Makes that array. Both fit a binding.
std::shared_ptr<backend::Storage> copy_octets(Backend& backend, Operand operand, std::size_t axis);

}  // namespace wgx::gpu
