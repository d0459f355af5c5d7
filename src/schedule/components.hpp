// Work on points, pixels and the like, which mixes the few elements of a last axis. A thread that has all of them works
// out what they share once, so each *component* along that axis becomes an output of one kernel.
#pragma once

#include "schedule/node.hpp"

namespace wgx::schedule {

// Turns the node into data, or gives false with nothing done. The caller holds the mutex.
bool compute_by_components(Node& node);

// Null, with nothing done, unless it suits.
NodePtr reduced_by_components(const ir::Reduce& reduce, Node& input, const ir::Type& type);

}  // namespace wgx::schedule
