#include "wgx/shape.hpp"

#include <ostream>

#include "core/fail.hpp"

namespace wgx {

void Shape::too_many() {
  fail<LimitError>("shape", "{} or more dimensions were asked for, and the limit is {}", max_ndim + 1, max_ndim);
}

void Shape::no_such_axis(std::size_t axis) const {
  fail<ShapeError>("shape", "shape {} has no axis {}", *this, static_cast<std::int64_t>(axis));
}

std::string to_string(const Shape& shape) {
  std::string result;
  for (const std::int64_t size : shape) result += (result.empty() ? "" : ", ") + std::to_string(size);
  return "(" + result + (shape.size() == 1 ? ",)" : ")");
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << to_string(shape); }

}  // namespace wgx
