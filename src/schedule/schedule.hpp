// Building pending nodes, and computing them. Each function takes the device's mutex itself.
//
// These are for the rules of primitives, and for moving data to and from the host. All else goes through bind().
#pragma once

#include "schedule/run.hpp"

namespace wgx::schedule {

// Dense data whose contents are undefined.
NodePtr empty(const BackendPtr& backend, const ir::Type& type);
// Dense data in storage that exists.
NodePtr over(const BackendPtr& backend, std::shared_ptr<backend::Storage> storage, const ir::Type& type);

// See ir::Fill, ir::Elementwise, ir::View and ir::Roll.
NodePtr scalar(const BackendPtr& backend, const ir::Fill& fill);
NodePtr apply(ir::Op op, DType dtype, std::span<const Input> arguments);
// A complex node is only cast to its own dtype.
NodePtr cast(const NodePtr& node, DType dtype);
NodePtr part(const NodePtr& node, bool imaginary);
NodePtr view(const NodePtr& node, const Layout& picked);
NodePtr roll(const NodePtr& node, const ir::Roll& how);
// A matmul, or that convolution. It computes the arguments.
NodePtr product(const ir::Type& type, std::span<const Input> arguments, const ir::Conv* conv);

// Turns nodes of one device into data, which may be strided. Those that share an operand share a kernel.
void compute(std::span<const Input> nodes);
void compute(const NodePtr& node);
// A node of dense data with the same values.
NodePtr dense(const NodePtr& node);

// Whether it is dense data that nothing else can see.
bool is_writable(const NodePtr& node);
// The node itself if computing it and its leftovers makes it so, from the start of its storage, and else a copy.
NodePtr writable(const NodePtr& node, bool any_offset = false);
// Writes `value`, of the target's dtype, where a layout says in the storage of a writable node.
void write(Node& target, const Layout& where, const NodePtr& value);
// Computes `value` into the storage of `target`, which was writable before `value` was built on it.
void compute_over(Node& value, const Node& target);

// Waits for its values, and copies them out in row-major order. Raises if they depend on a bad index.
void read(const NodePtr& node, void* destination);
// The same in two halves, so that other work can be queued meanwhile. What it gives is called once.
std::function<void(void* destination)> start_read(const NodePtr& node);
// Waits for the checks of the indices that it depends on, and raises if one was bad.
void check_indices(const NodePtr& node);
// The first element of dense data. Null unless the device's memory is the host's.
std::byte* host_memory(const Node& node);

// Makes a traced node stand for the same as another of its type. It computes nothing.
void take_value(Node& traced, const NodePtr& value);
// Raises if it is traced. `function` is for the message.
void require_value(const Node& node, std::string_view function);

}  // namespace wgx::schedule
