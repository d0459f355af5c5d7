// Arrays in host memory, of any type that NumPy or a file may hold.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "wgx/detail/host_type.hpp"

namespace wgx {

using detail::HostType;

constexpr HostType host_type(DType dtype) { return static_cast<HostType>(dtype); }
std::string_view name(HostType type);
std::size_t itemsize(HostType type);

// The dtype that data of this type becomes.
DType natural_dtype(HostType type);

// Converts for a tensor. Floats round or saturate as in a cast; an integer that does not fit raises.
void import_values(const void* source, HostType from, void* destination, DType to, std::size_t count,
                   std::string_view function);

// Each value as the nearest double.
void widen_values(const void* source, HostType from, std::span<double> destination);

// Converts for a caller. A value that would change raises.
void export_values(const void* source, DType from, void* destination, HostType to, std::size_t count,
                   std::string_view function);

}  // namespace wgx
