// A scan, as kernels see it.
#pragma once

#include "ir/routines.hpp"

namespace wgx::backend {

// Takes the input as (any, length, width), in row-major order, and scans the middle axis.
struct Scan {
  Scan(const ir::Scan& scan, const Shape& shape);

  ir::Reduction reduction;
  std::int64_t length;
  // The product of the sizes after the scanned axis.
  std::int64_t width = 1;
  bool exclusive;
  bool reverse;

  [[nodiscard]] std::string_view name() const { return scan_name(reduction); }
  // The bits of what the total starts from, for a result of that dtype.
  [[nodiscard]] std::uint64_t neutral(DType dtype) const;
};

}  // namespace wgx::backend
