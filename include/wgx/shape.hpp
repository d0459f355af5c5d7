/// Shapes, axes and indices.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "wgx/detail/host_type.hpp"

namespace wgx {

/// The most dimensions that a tensor can have.
inline constexpr int max_ndim = 8;
/// The most elements that a tensor, or a view, can have.
inline constexpr std::int64_t max_elements = (std::int64_t{1} << 31) - 1;

/// The size of each dimension: `{2, 3}`, `5`, `{}` for 0-d, or any range of integers.
class WGX_API Shape {
 public:
  using value_type = std::int64_t;
  using const_iterator = const std::int64_t*;

  Shape() = default;
  template <detail::Integer... T>
  Shape(T... sizes) {
    (push_back(static_cast<std::int64_t>(sizes)), ...);
  }
  template <std::ranges::input_range R>
    requires detail::Integer<std::ranges::range_value_t<R>>
  Shape(const R& sizes) {
    for (const auto size : sizes) push_back(static_cast<std::int64_t>(size));
  }

  /// The number of dimensions.
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] const std::int64_t* begin() const { return sizes_.data(); }
  [[nodiscard]] const std::int64_t* end() const { return sizes_.data() + size_; }
  std::int64_t* begin() { return sizes_.data(); }
  std::int64_t* end() { return sizes_.data() + size_; }
  std::int64_t operator[](std::size_t axis) const { return sizes_[checked(axis)]; }
  std::int64_t& operator[](std::size_t axis) { return sizes_[checked(axis)]; }
  [[nodiscard]] std::int64_t back() const { return (*this)[size_ - 1]; }

  void push_back(std::int64_t size) {
    if (size_ == max_ndim) too_many();
    sizes_[size_++] = size;
  }

  friend bool operator==(const Shape& a, const Shape& b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); }

 private:
  [[nodiscard]] std::size_t checked(std::size_t axis) const {
    if (axis >= size_) no_such_axis(axis);
    return axis;
  }
  [[noreturn]] static void too_many();
  [[noreturn]] void no_such_axis(std::size_t axis) const;

  std::array<std::int64_t, max_ndim> sizes_{};
  std::size_t size_ = 0;
};

/// A std::optional that `{2, 3}` can set.
struct OptionalShape : std::optional<Shape> {
  using optional::optional;
  template <detail::Integer... T>
    requires(sizeof...(T) > 1)
  OptionalShape(T... sizes) : optional(Shape(sizes...)) {}
};

/// As Python writes a tuple: "()", "(3,)", "(2, 3)".
WGX_API std::string to_string(const Shape& shape);
WGX_API std::ostream& operator<<(std::ostream& out, const Shape& shape);

/// The axes that a function works on: `1`, `{0, -1}` or a vector. Negative ones count from the end.
/// No axes, `{}`, means all of them.
class Axes {
 public:
  Axes() = default;
  template <detail::Integer... T>
  Axes(T... axes) : list_{static_cast<std::int64_t>(axes)...}, all_(false) {}
  template <detail::Integer T>
  Axes(const std::vector<T>& axes) : list_(axes.begin(), axes.end()), all_(axes.empty()) {}

  /// NumPy's `axis=()`: work on no axis.
  static Axes none() {
    Axes axes;
    axes.all_ = false;
    return axes;
  }

  [[nodiscard]] bool all() const { return all_; }
  [[nodiscard]] const std::vector<std::int64_t>& list() const { return list_; }

 private:
  std::vector<std::int64_t> list_;
  bool all_ = true;
};

/// Python's `start:stop:step`. `Slice{}` is `:`, and `Slice{.step = -1}` is `::-1`.
struct Slice {
  std::optional<std::int64_t> start{};
  std::optional<std::int64_t> stop{};
  std::int64_t step = 1;
};

/// Python's `None` in an index.
inline constexpr struct NewAxis {
} newaxis;
/// Python's `...`.
inline constexpr struct Ellipsis {
} ellipsis;

}  // namespace wgx
