// The rules that every function's arguments follow: devices, shapes, axes and dtypes.
#pragma once

#include "tensor/primitives.hpp"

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

DType promote(DType a, DType b, std::string_view function);
// bool, int32 or float32.
DType dtype_for(Scalar number);
// The dtype of a tensor combined with a plain number.
DType promote(DType dtype, Scalar number);

// Whether a result may be cast back to the dtype of the tensor that it updates: NumPy's "same kind".
constexpr bool can_replace(DType target, DType result) {
  return result == target || is_floating(target) || (target == uint8 && result == uint32);
}
// What a function that needs floats gives.
constexpr DType float_dtype(DType dtype) { return dtype == float16 ? float16 : float32; }

// The number as that dtype holds it. Floats are cast; an integer that does not fit raises.
double value_as(Scalar number, DType dtype, std::string_view function);

inline NodePtr as_dtype(const NodePtr& node, DType dtype) {
  return node->dtype == dtype ? node : prim::cast(node, dtype);
}

}  // namespace wgx
