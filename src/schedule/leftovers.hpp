// A leftover is a small pending result of a large array, such as `x[0] * 2`. It holds the array, which then can neither
// be freed nor be written in place. So each back end remembers its last few, and computes them when they are in the
// way. The caller of these holds the mutex.
#pragma once

#include "schedule/node.hpp"

namespace wgx::schedule {

// For each new pending node. It may compute older leftovers.
void note_if_leftover(const NodePtr& node);

// Computes the leftovers that read this data.
void release_leftovers(const Node& data);

}  // namespace wgx::schedule
