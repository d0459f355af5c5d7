// Where the elements of an array lie.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "wgx/shape.hpp"

namespace wgx {

// The product of the sizes of a shape that has passed check_shape.
inline std::int64_t element_count(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t size : shape) count *= size;
  return count;
}

// Raises if a size is negative or there are too many elements.
void check_shape(const Shape& shape, std::string_view function);

// The shape that both broadcast to.
Shape broadcast_shapes(const Shape& a, const Shape& b, std::string_view function);

// Element (i, j, ...) lies at offset + i * strides[0] + j * strides[1] + ..., counted in elements.
struct Layout {
  Shape shape;
  Shape strides;
  std::int64_t offset = 0;

  static Layout dense(const Shape& shape);

  [[nodiscard]] std::size_t rank() const { return shape.size(); }
  [[nodiscard]] std::int64_t count() const { return element_count(shape); }
  // Row-major without gaps, at any offset.
  [[nodiscard]] bool is_dense() const;
  // The lowest and the highest position of an element. There must be one.
  [[nodiscard]] std::int64_t lowest() const;
  [[nodiscard]] std::int64_t highest() const;

  void add_axis(std::int64_t size, std::int64_t stride) {
    shape.push_back(size);
    strides.push_back(stride);
  }
  // Keeps `size` positions of an axis, `step` apart from `start`.
  void slice(std::size_t axis, std::int64_t start, std::int64_t size, std::int64_t step = 1);
  // The listed axes in that order. Any other is fixed at its first position.
  [[nodiscard]] Layout select(const Shape& axes) const;
  [[nodiscard]] Layout broadcast(const Shape& to) const;
  // Unset where strides cannot express it.
  [[nodiscard]] std::optional<Layout> reshape(const Shape& to) const;

  friend bool operator==(const Layout&, const Layout&) = default;
};

// `view` picks elements of `base` by their row-major number. Gives where those lie, or nothing if strides cannot
// express it. This is how a view of a pending expression reaches its leaves.
std::optional<Layout> compose(const Layout& view, const Layout& base);

}  // namespace wgx
