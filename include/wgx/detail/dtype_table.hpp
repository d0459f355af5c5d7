#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace wgx::detail {

/// In the order of promotion.
enum class DTypeKind : std::uint8_t { boolean, unsigned_, signed_, floating };

enum class Lane : std::uint8_t { f32, i32, u32 };

struct DTypeInfo {
  std::string_view name;
  DTypeKind kind;
  std::size_t bytes;
  Lane lane;
  std::string_view npy_code;
  std::string_view safetensors_code;
};

/// What host memory and files may hold. The dtypes come first.
enum class HostType : std::uint8_t {
#define WGX_DTYPE(id, ...) id,
#define WGX_HOST_TYPE WGX_DTYPE
#include "wgx/detail/dtypes.def"
};

/// By HostType, and so by DType too.
inline constexpr std::array dtype_table{
#define WGX_DTYPE(id, name, kind, bytes, lane, type, ...) \
  DTypeInfo{name, DTypeKind::kind, bytes, Lane::lane, __VA_ARGS__},
#define WGX_HOST_TYPE WGX_DTYPE
#include "wgx/detail/dtypes.def"
};

}  // namespace wgx::detail
