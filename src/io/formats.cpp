#include "io/formats.hpp"

#include <algorithm>

#include "core/layout.hpp"

namespace wgx::io {

std::uint64_t checked_bytes(const Shape& shape, DType type) {
  if (std::ranges::any_of(shape, [](std::int64_t size) { return size < 0; }))
    refuse("its header has the shape {}", shape);
  check_shape(shape, "shape");
  return element_count(shape) * itemsize(type);
}

}  // namespace wgx::io
