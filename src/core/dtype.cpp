#include "core/dtype.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ostream>

#include "core/fail.hpp"

namespace wgx {

void detail::refuse_dtype(DType dtype) {
  fail<DTypeError>("dtype", "{} is not the number of a dtype", static_cast<int>(dtype));
}

std::string_view name(DType dtype) { return detail::info(dtype).name; }

std::optional<DType> dtype_with(std::string_view detail::DTypeInfo::* column, std::string_view value) {
  const auto found = std::ranges::find(detail::dtype_table, value, column);
  if (found == detail::dtype_table.end() || value.empty()) return {};
  return static_cast<DType>(found - detail::dtype_table.begin());
}

std::ostream& operator<<(std::ostream& out, DType dtype) { return out << name(dtype); }

Half::Half(double value) {
  const double size = std::abs(value);
  int rest = 0x7c00;
  if (std::isnan(value)) {
    rest = 0x7e00;
  } else if (size < 65520) {
    // Count units in the last place. A count that rounds up to 2048 carries into the exponent.
    const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
    rest = ((exponent + 14) << 10) + static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  }
  bits = static_cast<std::uint16_t>((std::signbit(value) ? 0x8000 : 0) | rest);
}

Half::operator float() const {
  const std::uint32_t rest = bits & 0x7fffU;
  std::uint32_t size = (rest << 13) + (rest >= 0x7c00 ? 0x70000000U : 0x38000000U);
  if (rest < 0x400) size = std::bit_cast<std::uint32_t>(static_cast<float>(rest) * 0x1p-24F);
  return std::bit_cast<float>(size | ((bits & 0x8000U) << 16));
}

BFloat16::BFloat16(double value) {
  if (std::isfinite(value) && value != 0) {
    const int last_place = std::max(std::ilogb(value), -126) - 7;
    value = std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
  }
  bits = static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16);
}

BFloat16::operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

}  // namespace wgx
