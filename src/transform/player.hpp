// Runs a Stretch, by replaying the tape that suits its inputs.
#pragma once

#include "core/fork_mutex.hpp"
#include "transform/tape.hpp"

namespace wgx::transform {

class Replay;

// Any thread may run it.
class Player {
 public:
  explicit Player(Stretch stretch) : stretch_(std::move(stretch)) {}

  // An output that replaces an input has that one's handle. The handles of those that are given are emptied.
  void run(std::span<NodePtr* const> inputs, std::span<NodePtr* const> outputs) const;

 private:
  std::shared_ptr<Replay> replay_for(const std::vector<Form>& forms) const;

  Stretch stretch_;
  mutable ForkMutex mutex_;
  // The newest last.
  mutable std::vector<std::pair<std::vector<Form>, std::shared_ptr<Replay>>> replays_;
};

}  // namespace wgx::transform
