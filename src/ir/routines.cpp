#include "ir/routines.hpp"

#include <algorithm>
#include <bit>

namespace wgx::ir {

Types Reduce::infer(InputTypes in) const {
  Type result{gives_position(reduction) ? int32 : widened(in[0]->dtype)};
  for (std::size_t axis = 0; axis < in[0]->shape.size(); ++axis) {
    if (!has_axis(axes, axis)) result.shape.push_back(in[0]->shape[axis]);
  }
  return result;
}

Types Sort::infer(InputTypes in) const {
  Types types = Type{widened(in[0]->dtype), in[0]->shape};
  if (with_indices) types.push_back({int32, in[0]->shape});
  return types;
}

Sort Sort::below(std::int64_t end) const {
  Sort order = *this;
  order.bytes = std::max(1, ceil_div(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(end - 1))), 8));
  return order;
}

Shape batch_of(const Shape& side) { return std::span(side.begin(), std::max<std::size_t>(side.size(), 2) - 2); }

Types Matmul::infer(InputTypes in) {
  const Shape& a = in[0]->shape;
  const Shape& b = in[1]->shape;
  Shape shape = broadcast_shapes(batch_of(a), batch_of(b), "matmul");
  if (a.size() > 1) shape.push_back(a[a.size() - 2]);
  if (b.size() > 1) shape.push_back(b.back());
  return Type{widened(in[0]->dtype), shape};
}

Types Conv::infer(InputTypes in) const {
  const Shape& input = in[0]->shape;
  return Type{float32, {input[0], input[1], pool ? 1 : in[1]->shape[1], windows[0].outputs, windows[1].outputs}};
}

}  // namespace wgx::ir
