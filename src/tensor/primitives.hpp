// Short ways to bind the primitives that most functions are composed of.
#pragma once

#include "tensor/bind.hpp"

namespace wgx::prim {

// `value` is cast to the dtype.
NodePtr fill(const BackendPtr& backend, DType dtype, const Shape& shape, Scalar value);
NodePtr positions(const BackendPtr& backend, const Layout& layout);

NodePtr apply(ir::Op op, DType dtype, BoundInputs arguments);
// Also to its own dtype, which makes a copy.
NodePtr cast(const NodePtr& node, DType dtype);

// change(layout) is given the node's elements as if they were dense, and picks some.
template <class Change>
NodePtr view(const NodePtr& node, Change change) {
  return bind_one(ir::View{change(Layout::dense(node->shape))}, {node});
}
NodePtr reshape(const NodePtr& node, const Shape& shape);

NodePtr reduce(ir::Reduction reduction, const NodePtr& node, ir::AxisSet axes, bool again = false);
NodePtr part(const NodePtr& node, bool imaginary);
// Of two parts that have one shape and dtype.
NodePtr complex(const NodePtr& real, const NodePtr& imag);

void check(const NodePtr& node);
void compute(const NodePtr& node);
NodePtr dense(const NodePtr& node);

}  // namespace wgx::prim
