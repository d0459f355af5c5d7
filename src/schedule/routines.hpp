// Queuing the routines. A pending input runs inside the routine's kernel. No input or result is empty, unless noted.
// Each function takes the device's mutex itself.
#pragma once

#include "schedule/schedule.hpp"

namespace wgx::schedule {

// The result has the kept axes. With `again`, the caller is about to use the input once more and prefers running it
// twice to keeping it.
NodePtr reduce(backend::Reduction reduction, const NodePtr& input, backend::AxisSet axes, bool again = false);

// Along an axis, or with none through all elements. The length and width of `scan` are filled in here.
// The result has the input's shape, and a dtype of its lane.
NodePtr scan(backend::Scan scan, const NodePtr& input, std::optional<std::size_t> axis, DType dtype);

// Of float32 values, and for a layer norm a weight and a bias of their shape too. Null where the back end has no kernel
// for such rows.
NodePtr normalize(const backend::Normalization& how, std::span<const NodePtr> inputs, DType dtype);

// An int32 for each bin. `edges` may be null: see backend::Bins.
NodePtr count(const NodePtr& input, std::int64_t bins, const NodePtr& edges);

// For a bool mask of the values' shape. It waits for the size of the result, which may be 0.
NodePtr select(const NodePtr& values, const NodePtr& mask);

struct Indexing {
  std::string_view function;  // A literal.
  std::size_t axis;           // As the caller knows it.
  bool wraps = true;          // Whether negative indices count from the end.
};

// result[i] = table[where(layout)[i] + indices[i] steps along the axis]. `where` gives a layout of the indices' shape.
NodePtr gather(const NodePtr& table, const NodePtr& indices, const Indexing& indexing, const LayoutChange& where);
// The indices as dense uint32 from 0 to below `size`.
NodePtr resolve(const NodePtr& indices, std::int64_t size, const Indexing& indexing);

// Adds values of (a, j, b) to a writable target of a * size * b elements, in their lane. See resolve() for the indices.
void scatter_add(const NodePtr& target, const NodePtr& indices, const NodePtr& values);

struct Sorted {
  NodePtr values;   // In the input's lane.
  NodePtr indices;  // Null unless asked for.
};

Sorted sort(const backend::Order& order, const NodePtr& input, bool with_indices);

}  // namespace wgx::schedule
