#include "wgx/linear.hpp"

#include "tensor/rules.hpp"
#include "wgx/views.hpp"

namespace wgx {

Tensor matmul(const Tensor& a, const Tensor& b) {
  const schedule::Node& left = *node_of(a, "matmul");
  const schedule::Node& right = *node_of(b, "matmul");
  require_same_device(left, right, "matmul");
  const auto refuse = [&](const std::string& why) {
    fail<ShapeError>("matmul", "cannot multiply shapes {} and {}: {}", left.shape, right.shape, why);
  };
  if (left.shape.empty() || right.shape.empty()) refuse("a 0-d tensor is no matrix or vector");
  const std::int64_t k = a.shape(-1);
  if (const std::int64_t inner = b.shape(b.ndim() > 1 ? -2 : -1); inner != k)
    refuse(text("inner sizes {} and {} differ", k, inner));
  Shape shape;
  try {
    shape = ir::Matmul::infer(std::array<const ir::Type*, 2>{&left, &right})[0].shape;
  } catch (const ShapeError&) {
    refuse("their batch sizes do not broadcast");
  }
  const DType dtype = promote(left.dtype, right.dtype);

  check_shape(shape, "matmul");
  if (element_count(shape) == 0 || k == 0) return wrap(prim::fill(left.backend, dtype, shape, 0));

  return astype(
      wrap(bind_one(ir::Matmul{}, {as_dtype(node_of(a, "matmul"), dtype), as_dtype(node_of(b, "matmul"), dtype)})),
      dtype);
}

}  // namespace wgx
