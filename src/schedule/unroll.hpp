// Many reductions or sums of products that have a few terms each, as of points, pixels and small transforms, are
// elementwise work on slices. That fuses with its neighbours, and leaves no thread idle. Each gives null for other
// work.
#pragma once

#include "schedule/node.hpp"

namespace wgx::schedule {

NodePtr unrolled(const ir::Reduce& reduce, const NodePtr& input);

// Of (batch..., m, k) and (batch..., k, n).
NodePtr unrolled_product(const ir::Type& type, const NodePtr& a, const NodePtr& b);

}  // namespace wgx::schedule
