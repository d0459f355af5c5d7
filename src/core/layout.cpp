#include "core/layout.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace wgx {
namespace {

// The same positions with the fewest axes.
Layout merged(const Layout& layout) {
  Layout result{.offset = layout.offset};
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    const std::int64_t size = layout.shape[axis];
    const std::int64_t stride = layout.strides[axis];
    if (size == 1) continue;
    if (result.rank() > 0 && result.strides.back() == size * stride) {
      result.shape[result.rank() - 1] *= size;
      result.strides[result.rank() - 1] = stride;
    } else {
      result.add_axis(size, stride);
    }
  }
  return result;
}

Shape coordinates(std::int64_t number, const Shape& shape) {
  Shape result = shape;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    result[axis] = number % shape[axis];
    number /= shape[axis];
  }
  return result;
}

}  // namespace

void check_shape(const Shape& shape, std::string_view function) {
  // Sizes of 0 are left out, so that the strides of an empty array cannot overflow either.
  std::int64_t count = 1;
  for (const std::int64_t size : shape) {
    if (size < 0) fail<ShapeError>(function, "shape {} has a negative size", shape);
    if (size <= max_elements) count *= std::max<std::int64_t>(size, 1);
    if (size > max_elements || count > max_elements) {
      fail<LimitError>(function, "shape {} is over the limit of {} elements in a tensor", shape, max_elements);
    }
  }
}

Shape broadcast_shapes(const Shape& a, const Shape& b, std::string_view function) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape result = a.size() < b.size() ? b : a;
  for (std::size_t i = 0; i < shorter.size(); ++i) {
    std::int64_t& size = result[result.size() - shorter.size() + i];
    if (size != shorter[i] && size != 1 && shorter[i] != 1) {
      fail<ShapeError>(function, "cannot broadcast shapes {} and {} together", a, b);
    }
    if (size == 1) size = shorter[i];
  }
  check_shape(result, function);
  return result;
}

Layout Layout::dense(const Shape& shape) {
  Layout layout{shape, shape, 0};
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    layout.strides[axis] = stride;
    stride *= shape[axis];
  }
  return layout;
}

bool Layout::is_dense() const {
  std::int64_t stride = 1;
  for (std::size_t axis = rank(); axis-- > 0;) {
    if (shape[axis] != 1 && strides[axis] != stride) return count() == 0;
    stride *= shape[axis];
  }
  return true;
}

std::int64_t Layout::lowest() const {
  std::int64_t position = offset;
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    position += std::min<std::int64_t>(0, (shape[axis] - 1) * strides[axis]);
  }
  return position;
}

std::int64_t Layout::highest() const {
  std::int64_t position = offset;
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    position += std::max<std::int64_t>(0, (shape[axis] - 1) * strides[axis]);
  }
  return position;
}

void Layout::slice(std::size_t axis, std::int64_t start, std::int64_t size, std::int64_t step) {
  if (size > 0) offset += start * strides[axis];
  shape[axis] = size;
  if (size > 1) strides[axis] *= step;
}

Layout Layout::select(const Shape& axes) const {
  Layout result{.offset = offset};
  for (const std::int64_t axis : axes) result.add_axis(shape[axis], strides[axis]);
  return result;
}

Layout Layout::broadcast(const Shape& to) const {
  Layout result{.offset = offset};
  const std::size_t added = to.size() - rank();
  for (std::size_t axis = 0; axis < to.size(); ++axis) {
    const bool own = axis >= added && shape[axis - added] == to[axis];
    result.add_axis(to[axis], own ? strides[axis - added] : 0);
  }
  return result;
}

std::optional<Layout> Layout::reshape(const Shape& to) const { return compose(dense(to), *this); }

std::optional<Layout> compose(const Layout& view, const Layout& base) {
  if (view.count() == 0) return Layout::dense(view.shape);
  const Layout inner = merged(base);
  const Shape start = coordinates(view.offset, inner.shape);
  Shape low = start;
  Shape high = start;
  Layout result{.offset = inner.offset};
  for (std::size_t i = 0; i < inner.rank(); ++i) result.offset += start[i] * inner.strides[i];

  // A step along an axis of the view moves the coordinates in `base`. It is a stride if no coordinate ever carries.
  for (std::size_t axis = 0; axis < view.rank(); ++axis) {
    const std::int64_t steps = view.shape[axis] - 1;
    const Shape next = steps > 0 ? coordinates(view.offset + view.strides[axis], inner.shape) : start;
    std::int64_t stride = 0;
    for (std::size_t i = 0; i < inner.rank(); ++i) {
      const std::int64_t move = next[i] - start[i];
      (move < 0 ? low : high)[i] += move * steps;
      if (low[i] < 0 || high[i] >= inner.shape[i]) return std::nullopt;
      stride += move * inner.strides[i];
    }
    result.add_axis(view.shape[axis], stride);
  }
  return result;
}

}  // namespace wgx
