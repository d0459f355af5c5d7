#include "backend/routines.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/numbers.hpp"

namespace wgx::backend {

std::string_view Scan::name() const {
  return std::array{"cumsum", "cumprod", "cummin", "cummax"}.at(static_cast<std::size_t>(reduction));
}

std::uint32_t Scan::neutral(DType dtype) const {
  const bool smallest_wins = reduction == Reduction::min;
  if (is_floating(dtype)) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    // Only -0 leaves every float as it is, but an exclusive sum shows what it starts from.
    const std::array starts{exclusive ? 0.0F : -0.0F, 1.0F, infinity, -infinity};
    return std::bit_cast<std::uint32_t>(starts.at(static_cast<std::size_t>(reduction)));
  }
  if (reduction < Reduction::min) return reduction == Reduction::prod ? 1 : 0;
  if (dtype == int32) return smallest_wins ? 0x7fffffffU : 0x80000000U;
  return !smallest_wins ? 0 : dtype == bool_ ? 1 : dtype == uint8 ? 255 : ~0U;
}

Order Order::below(std::int64_t end) const {
  Order order = *this;
  order.bytes = std::max(1, ceil_div(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(end - 1))), 8));
  return order;
}

}  // namespace wgx::backend
