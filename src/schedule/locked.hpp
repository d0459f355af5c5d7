// What the functions of this folder share.
#pragma once

#include "core/stop.hpp"
#include "schedule/flatten.hpp"
#include "schedule/run.hpp"

namespace wgx::schedule {

// Runs `work` under the device's mutex. Afterwards, without it, waits if the device has fallen far behind.
template <class Work>
void with_device(backend::Backend& backend, Work work) {
  check_stop();
  {
    const std::scoped_lock lock(backend.runtime().mutex);
    backend.runtime().require_open();
    work();
  }
  backend.runtime().throttle();
}

// The distinct nodes from `root` down, but for scalars. It goes neither to `ends` nor past them.
std::vector<const Node*> nodes_under(const Node& root, std::span<Node* const> ends = {});
// The bytes under it that would be free but for pending nodes.
std::uint64_t bytes_held_only_by(const Node& node);

// What is known of the tensors that may come out of one kernel with a node.
struct Occasion {
  // Those that are about to be computed.
  std::span<const Input> wanted{};
  // Those that wait for it, and are not to be kept.
  std::span<Node* const> waiting{};
  // Whether its chain has grown too long, as then have those that run beside it.
  bool cuts_chain = false;
};

// schedule::compute, for a caller that holds the mutex.
void compute_locked(Node& node, const Occasion& occasion = {});

// Turns the node that was just flattened, with Use::keep, into data.
void launch_flattened(Node& node, Flattener& flattener, const Occasion& occasion = {});

// Flattens the roots, after computing whatever stands in the way. That may turn a root itself into data.
// The result is good until this thread's next call.
Flattener& flattened(std::span<Node* const> roots, Flattener::Use use, std::size_t other_buffers = 2);
inline Flattener& flattened(Node& root, Flattener::Use use, std::size_t other_buffers = 2) {
  return flattened(std::array{&root}, use, other_buffers);
}

}  // namespace wgx::schedule
