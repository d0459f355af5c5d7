// Timing the values of one setting against each other.
#pragma once

#include "wgx/tune.hpp"

namespace wgx::named {

struct Contest {
  std::string name;
  std::vector<int> values;
  int runs;
  // Queues the work with a value. It raises LimitError for one that the device cannot take.
  std::function<std::vector<Tensor>(int)> work;
  // Wins unless another is clearly faster.
  std::optional<int> favourite;
  // Called after each value has been compiled and checked.
  std::function<void()> step;
};

// Raises if results differ, or if no value can run.
TuneResult decide(const Contest& contest, const Device& device);

}  // namespace wgx::named
