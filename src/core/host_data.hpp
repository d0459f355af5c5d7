// Converting arrays in host memory, which may be unaligned.
#pragma once

#include <span>
#include <vector>

#include "core/dtype.hpp"

namespace wgx {

// Converts for a tensor. Floats round or saturate as in a cast. It raises for an integer that does not fit, and for an
// imaginary part that would be lost.
void import_values(const void* source, DType from, void* destination, DType to, std::size_t count,
                   std::string_view function);

// Converts for a caller. A value that would change raises.
void export_values(const void* source, DType from, void* destination, DType to, std::size_t count,
                   std::string_view function);

// Each value exactly.
std::vector<Scalar> read_numbers(const void* source, DType from, std::size_t count);
// Stores one as import_values would.
void write_number(Scalar number, void* destination, DType to, std::string_view function);

// The number as that dtype holds it. It raises as import_values does.
Scalar value_as(Scalar number, DType dtype, std::string_view function);

// For messages.
std::string to_string(Scalar number);

}  // namespace wgx
