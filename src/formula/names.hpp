// The names that a formula takes and gives, for making an operation of it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wgx::formula {

struct Names {
  // Those that it reads before it assigns them, in order, but for constants such as pi.
  std::vector<std::string> inputs;
  // "result", or for a tuple its names, else "result0", "result1" and so on.
  std::vector<std::string> results;
};

// Raises for wrong syntax and for an unknown function.
Names names_in(std::string_view formula);

}  // namespace wgx::formula
