// The rules that every function's arguments follow: devices, shapes and axes.
#pragma once

#include "tensor/primitives.hpp"
#include "tensor/promotion.hpp"

namespace wgx {

void require_same_device(const schedule::Node& a, const schedule::Node& b, std::string_view function);

bool broadcasts_to(const Shape& from, const Shape& to);
// The caller has checked the shapes.
NodePtr broadcast(const NodePtr& node, const Shape& shape);

// `shape` with its -1, if it has one, worked out so that it has `count` elements.
Shape resolve_shape(Shape shape, std::int64_t count, std::string_view function);

// From 0 to below `rank`.
std::size_t resolve_axis(std::int64_t axis, std::size_t rank, std::string_view function);
// In their own order. None may repeat.
Shape resolve_axes(const Axes& axes, std::size_t rank, std::string_view function);
ir::AxisSet axis_set(const Axes& axes, std::size_t rank, std::string_view function);

// Its place among the names.
std::size_t choice_of(std::string_view given, std::initializer_list<std::string_view> names, std::string_view function,
                      std::string_view parameter);

// For a value that is to become elements: a cast would make an ordinary integer of NaN, or of a float out of range.
void require_whole(const Argument& value, DType dtype, std::string_view function);
// Raises for complex numbers.
void require_real(DType dtype, std::string_view function);

inline NodePtr as_dtype(const NodePtr& node, DType dtype) {
  return node->dtype == dtype ? node : prim::cast(node, dtype);
}

}  // namespace wgx
