#include "backend/scan.hpp"
#include "core/scalar.hpp"

namespace wgx::backend {

Scan::Scan(const ir::Scan& scan, const Shape& shape)
    : reduction(scan.reduction),
      length(scan.axis ? shape[*scan.axis] : element_count(shape)),
      exclusive(scan.exclusive),
      reverse(scan.reverse) {
  if (scan.axis) width = Layout::dense(shape).strides[*scan.axis];
}

std::uint64_t Scan::neutral(DType dtype) const {
  // Only -0 leaves every float as it is, but an exclusive sum shows what it starts from.
  const std::array<Scalar, 4> starts{exclusive ? 0.0 : -0.0, 1, highest_of(dtype), lowest_of(dtype)};
  return lane_bits(starts.at(static_cast<std::size_t>(reduction)), dtype);
}

}  // namespace wgx::backend
