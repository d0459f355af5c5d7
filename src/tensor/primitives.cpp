#include "tensor/primitives.hpp"
#include "core/scalar.hpp"

namespace wgx::prim {

NodePtr fill(const BackendPtr& backend, DType dtype, const Shape& shape, Scalar value) {
  if (is_complex(dtype))
    return complex(fill(backend, real_dtype(dtype), shape, value),
                   fill(backend, real_dtype(dtype), shape, value.imag()));
  if (itemsize(dtype) < 4) value = cast_to(dtype, value);
  return std::move(wgx::bind(ir::Fill{dtype, shape, lane_bits(value, dtype)}, {}, backend)[0]);
}

NodePtr positions(const BackendPtr& backend, const Layout& layout) {
  return std::move(wgx::bind(ir::Positions{layout}, {}, backend)[0]);
}

NodePtr apply(ir::Op op, DType dtype, BoundInputs arguments) { return bind_one(ir::Elementwise{op, dtype}, arguments); }

NodePtr cast(const NodePtr& node, DType dtype) { return apply(ir::cast_to(dtype), dtype, {node}); }

NodePtr reshape(const NodePtr& node, const Shape& shape) { return bind_one(ir::View{Layout::dense(shape)}, {node}); }

NodePtr reduce(ir::Reduction reduction, const NodePtr& node, ir::AxisSet axes, bool again) {
  return bind_one(ir::Reduce{reduction, axes, again}, {node});
}

NodePtr part(const NodePtr& node, bool imaginary) { return bind_one(ir::Part{imaginary}, {node}); }

NodePtr complex(const NodePtr& real, const NodePtr& imag) {
  const DType dtype = promoted(real->dtype, complex64);
  return apply(ir::cast_to(dtype), dtype, {real, imag});
}

void check(const NodePtr& node) { wgx::bind(ir::Check{}, {node}); }
void compute(const NodePtr& node) { wgx::bind(ir::Compute{}, {node}); }

NodePtr dense(const NodePtr& node) { return bind_one(ir::Compute{.dense = true}, {node}); }

}  // namespace wgx::prim
