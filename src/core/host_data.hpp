// Arrays in host memory, of any type that NumPy or a file may hold.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "core/dtype.hpp"
#include "wgx/detail/host_type.hpp"

namespace wgx {

using detail::HostType;

constexpr HostType host_type(DType dtype) { return static_cast<HostType>(dtype); }
constexpr const detail::DTypeInfo& info(HostType type) {
  return detail::dtype_table.at(static_cast<std::size_t>(type));
}
constexpr std::string_view name(HostType type) { return info(type).name; }
constexpr std::size_t itemsize(HostType type) { return info(type).bytes; }

// Unset for one that only the host has.
constexpr std::optional<DType> exact_dtype(HostType type) {
  return static_cast<std::size_t>(type) < dtypes.size() ? std::optional(static_cast<DType>(type)) : std::nullopt;
}

// The dtype that data of this type becomes.
constexpr DType natural_dtype(HostType type) { return exact_dtype(type).value_or(dtype_of(info(type).lane)); }

// The row that has this name or code.
std::optional<HostType> host_type_with(std::string_view detail::DTypeInfo::* column, std::string_view value);

// Converts for a tensor. Floats round or saturate as in a cast; an integer that does not fit raises.
void import_values(const void* source, HostType from, void* destination, DType to, std::size_t count,
                   std::string_view function);

// Each value as the nearest double.
void widen_values(const void* source, HostType from, std::span<double> destination);

// Converts for a caller. A value that would change raises.
void export_values(const void* source, DType from, void* destination, HostType to, std::size_t count,
                   std::string_view function);

}  // namespace wgx
