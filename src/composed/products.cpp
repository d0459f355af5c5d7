// NumPy's products, beside matmul and einsum.
#include <numeric>

#include "composed/helpers.hpp"
#include "wgx/arrange.hpp"
#include "wgx/numerics.hpp"

namespace wgx {
namespace {

Axes run_of_axes(int first, int count) {
  std::vector<int> axes(count);
  std::iota(axes.begin(), axes.end(), first);
  return count == 0 ? Axes::none() : Axes(axes);
}

}  // namespace

Tensor tensordot(const Tensor& a, const Tensor& b, const Axes& of_a, const Axes& of_b) {
  const auto sizes = [](const Tensor& x, const Axes& axes) {
    return Layout::dense(node_of(x, "tensordot")->shape).select(resolve_axes(axes, x.ndim(), "tensordot")).shape;
  };
  const Shape summed = sizes(a, of_a);
  if (summed != sizes(b, of_b))
    fail<ShapeError>("tensordot", "the sizes to sum over are {} and {}", summed, sizes(b, of_b));
  const int count = static_cast<int>(summed.size());
  const auto rows = [&](const Tensor& x, const Axes& axes) {
    const Axes last = run_of_axes(-count, count);
    return Rows(moveaxis(x, axes, last), last, false, "tensordot");
  };
  const Rows left = rows(a, of_a);
  const Rows right = rows(b, of_b);
  return reshape(count == 0 ? left.matrix * right.matrix.T() : matmul(left.matrix, right.matrix.T()),
                 joined(left.result, right.result));
}

Tensor tensordot(const Tensor& a, const Tensor& b, int count) {
  if (count < 0 || count > std::min(a.ndim(), b.ndim()))
    fail<ShapeError>("tensordot", "cannot sum over {} axes of shapes {} and {}", count, a.shape(), b.shape());
  return tensordot(a, b, run_of_axes(-count, count), run_of_axes(0, count));
}

Tensor dot(const Tensor& a, const Tensor& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  return b.ndim() <= 2 ? matmul(a, b) : tensordot(a, b, -1, -2);
}

Tensor inner(const Tensor& a, const Tensor& b) {
  return a.ndim() == 0 || b.ndim() == 0 ? a * b : tensordot(a, b, -1, -1);
}

Tensor outer(const Tensor& a, const Tensor& b) { return expand_dims(flat(a), 1) * flat(b); }

Tensor vecdot(const Tensor& a, const Tensor& b, int axis) {
  const Tensor x = moveaxis(a, axis_in(a, axis, "vecdot"), -1);
  const Tensor y = moveaxis(b, axis_in(b, axis, "vecdot"), -1);
  if (x.shape(-1) != y.shape(-1))
    fail<ShapeError>("vecdot", "vectors have {} and {} elements", x.shape(-1), y.shape(-1));
  const DType dtype = promote(x.dtype(), y.dtype());
  return dtype == bool_
             ? any(x & y, -1)
             : astype(sum(astype(conj(x), widened(dtype)) * astype(y, widened(dtype)), -1, {.dtype = widened(dtype)}),
                      dtype);
}

Tensor kron(const Tensor& a, const Tensor& b) {
  Tensor large = a;
  Tensor small = b;
  while (large.ndim() < small.ndim()) large = expand_dims(large, 0);
  while (small.ndim() < large.ndim()) small = expand_dims(small, 0);
  small = tile(small, large.shape());
  for (int axis = 0; axis < b.ndim(); ++axis) large = repeat(large, b.shape(axis), axis - b.ndim());
  return large * small;
}

Tensor cross(const Tensor& a, const Tensor& b, int axis) {
  const Tensor x = moveaxis(a, axis_in(a, axis, "cross"), -1);
  const Tensor y = moveaxis(b, axis_in(b, axis, "cross"), -1);
  if (x.shape(-1) != 3 || y.shape(-1) != 3)
    fail<ShapeError>("cross", "takes vectors of 3, and was given {} and {}", x.shape(-1), y.shape(-1));
  return moveaxis(roll(x, -1, -1) * roll(y, 1, -1) - roll(x, 1, -1) * roll(y, -1, -1), -1, axis);
}

}  // namespace wgx
