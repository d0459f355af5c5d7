// Siblings are pending tensors of one shape that come out of one kernel, so that what they share is read and worked out
// once. They are sought among those that were asked for together, and among the newest that still have a handle. The
// caller of these holds the mutex.
#pragma once

#include "schedule/locked.hpp"

namespace wgx::schedule {

// For each new op.
void note_as_recent(const NodePtr& node);

// For a node that was just flattened, with Use::keep. If it has no siblings, nothing is done and the result is false.
bool launch_with_siblings(Node& node, const Flattener& flattener, const Occasion& occasion);

}  // namespace wgx::schedule
