#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace wgx::detail {

/// In the order of promotion.
enum class DTypeKind : std::uint8_t { boolean, unsigned_, signed_, floating, complex };

enum class Lane : std::uint8_t { f32, i32, u32, f64, i64, u64 };

struct DTypeInfo {
  std::string_view name;
  DTypeKind kind;
  std::size_t bytes;
  Lane lane;
  std::string_view npy_code;
  std::string_view safetensors_code;
};

/// By DType.
inline constexpr std::array dtype_table{
#define WGX_DTYPE(id, name, kind, bytes, lane, type, ...) \
  DTypeInfo{name, DTypeKind::kind, bytes, Lane::lane, __VA_ARGS__},
#include "wgx/detail/dtypes.def"
};

}  // namespace wgx::detail
