// A traced function that is ready to run.
#pragma once

#include "transform/player.hpp"
#include "transform/trace.hpp"

namespace wgx::transform {

// Users' shaders and transfers need the host, so they are bound as in a plain call. Each stretch between them is
// replayed from a tape. Any thread may run it.
class Executable {
 public:
  explicit Executable(const Traced& traced);

  // The handle of an input that is replaced holds a version of it at all times, and at last the output. That of one
  // that is given may be emptied. The result has a null for each output that replaces an input.
  [[nodiscard]] std::vector<NodePtr> run(std::span<NodePtr* const> inputs) const;

 private:
  class Builder;

  // Handles are numbered: first the caller's, and then those of a run's own.
  struct Stage {
    std::unique_ptr<const Player> player;
    // If there is none.
    ir::Primitive primitive;
    BackendPtr backend;
    std::vector<Role> roles;

    std::vector<std::size_t> inputs;
    std::vector<std::size_t> outputs;
    // From and to, for old versions that later stages still need.
    std::vector<std::array<std::size_t, 2>> saves;
  };

  std::vector<Stage> stages_;
  std::size_t handles_ = 0;
  std::vector<std::size_t> outputs_;
  std::vector<std::optional<std::size_t>> replaces_;
};

}  // namespace wgx::transform
