#include "schedule/leftovers.hpp"

#include <algorithm>

#include "schedule/locked.hpp"

namespace wgx::schedule {
namespace {

// A smaller array is copied about as fast as a kernel is launched.
constexpr std::uint64_t large_bytes = 65536;
constexpr std::uint64_t small_share = 16;
constexpr std::size_t most_leftovers = 8;

// Null if it is gone or computed, or if only other pending nodes hold it: those answer for it.
NodePtr still_left(const std::weak_ptr<void>& entry) {
  NodePtr node = std::static_pointer_cast<Node>(entry.lock());
  return node && !node->is_leaf() && node.use_count() > node->consumers + 1 ? node : nullptr;
}

}  // namespace

void note_if_leftover(const NodePtr& node) {
  if (node->largest_pinned < large_bytes || node->largest_pinned < small_share * node->bytes()) return;
  auto& entries = node->backend->leftovers;
  std::erase_if(entries, [](const std::weak_ptr<void>& entry) { return !still_left(entry); });
  const std::size_t excess = entries.size() < most_leftovers ? 0 : 1;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const NodePtr older = still_left(entries[i]);
    // One that is being built on may yet fuse.
    if (older && (i < excess || (older->consumers == 0 && bytes_held_only_by(*older) >= large_bytes)))
      compute_locked(*older);
  }
  entries.emplace_back(node);
}

void release_leftovers(const Node& data) {
  const auto& entries = data.backend->leftovers;
  // The newest first, since that frees those that it was built on.
  for (std::size_t i = entries.size(); i-- > 0;) {
    const NodePtr node = std::static_pointer_cast<Node>(entries[i].lock());
    const auto is_reader = [&](const Node* below) { return below->storage == data.storage; };
    if (node && std::ranges::any_of(nodes_under(*node), is_reader)) compute_locked(*node);
  }
}

}  // namespace wgx::schedule
