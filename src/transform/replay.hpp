// Launching the steps of a Tape on real buffers.
#pragma once

#include "transform/tape.hpp"

namespace wgx::transform {

// Any thread may run it: a step is pointed at a call's buffers, and launched, under the device's mutex.
class Replay {
 public:
  Replay(Tape tape, backend::BackendPtr backend);

  // See Player::run. The inputs have the forms that the tape was recorded for.
  void run(std::span<NodePtr* const> inputs, std::span<NodePtr* const> outputs);

 private:
  class Call;

  struct Place {
    Operand* operand;
    std::size_t buffer;
    std::int64_t offset;
  };

  // By step.
  struct Launch {
    std::vector<Place> places;
    std::vector<std::size_t> buffers;  // The distinct ones.
    // What the back end made of it, and all of the inputs that this holds good for.
    std::unique_ptr<backend::Prepared> prepared;
    std::vector<std::uint64_t> facts;
  };

  backend::BackendPtr backend_;
  Tape tape_;
  std::vector<Launch> launches_;
};

}  // namespace wgx::transform
