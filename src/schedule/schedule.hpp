// Building pending nodes, and computing them. Each function takes the device's mutex itself.
#pragma once

#include <functional>

#include "schedule/node.hpp"

namespace wgx::schedule {

// Dense data whose contents are undefined.
NodePtr empty(const BackendPtr& backend, DType dtype, const Shape& shape);
// Dense data in storage that exists.
NodePtr over(const BackendPtr& backend, std::shared_ptr<backend::Storage> storage, DType dtype, const Shape& shape);
// `value` is one that the dtype holds.
NodePtr scalar(const BackendPtr& backend, DType dtype, const Shape& shape, double value);
// A uint32 array of the layout's positions.
NodePtr positions(const BackendPtr& backend, const Layout& layout);
// The arguments have one shape. Unless the op is a cast, they have the dtypes that its rule asks for.
NodePtr apply(ir::Op op, DType dtype, std::span<const NodePtr> arguments);
// Also to its own dtype, which makes a copy.
NodePtr cast(const NodePtr& node, DType dtype);

using LayoutChange = std::function<Layout(const Layout&)>;

NodePtr view(const NodePtr& node, const LayoutChange& change);
NodePtr reshape(const NodePtr& node, const Shape& shape);

// For a of (batch..., m, k) and b of (batch..., k, n), of one dtype and not empty. The result has that dtype's lane.
NodePtr product(const NodePtr& a, const NodePtr& b);

// See backend::Convolution. For a max pool, `weight` is positions. Otherwise both are data, and not empty.
NodePtr convolution(const NodePtr& input, const NodePtr& weight, const backend::Windows& windows);

// Turns a node into data, which may be strided.
void compute(const NodePtr& node);
// A node of dense data with the same values.
NodePtr dense(const NodePtr& node);
// Waits for its values, and copies them out in row-major order. Raises if they depend on a bad index.
void read(const NodePtr& node, void* destination);

// The same in two halves, so that other work can be queued meanwhile. What it gives is called once.
std::function<void(void* destination)> start_read(const NodePtr& node);

// Waits for the checks of the indices that it depends on, and raises if one was bad.
void check_indices(const NodePtr& node);

// Whether it is dense data that nothing else can see.
bool is_writable(const NodePtr& node);
// Makes it so, from the start of its storage, with a copy if need be.
void make_writable(NodePtr& node, bool any_offset = false);
// Writes `value`, of the target's dtype, over a view of a writable node.
void write(const NodePtr& target, const LayoutChange& where, const NodePtr& value);
// Computes `value` into the storage of `target`, which was writable before `value` was built on it.
void compute_over(const NodePtr& value, const NodePtr& target);

}  // namespace wgx::schedule
