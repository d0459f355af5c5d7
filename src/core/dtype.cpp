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

std::optional<DType> dtype_named(std::string_view name) {
  for (const DType dtype : dtypes) {
    if (wgx::name(dtype) == name) return dtype;
  }
  return {};
}

std::uint32_t lane_bits(double value, DType dtype) {
  return is_floating(dtype) ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                            : static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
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

}  // namespace wgx
