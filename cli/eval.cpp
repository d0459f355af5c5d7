// wgx eval
#include <iostream>

#include "commands.hpp"

namespace cli {

void run_eval(const EvalArguments& arguments) {
  const std::vector<std::string>& outputs = arguments.outputs;
  for (const std::string& output : outputs) {
    if (std::ranges::count(outputs, output) > 1) throw UsageError("'" + output + "' is named for two results");
  }
  const std::vector<wgx::Tensor> results = wgx::eval_all(arguments.formula, read_values(arguments.values));
  if (!outputs.empty() && outputs.size() != results.size()) {
    throw UsageError("give one -o for each result: the formula has " + std::to_string(results.size()) +
                     ", and -o names " + std::to_string(outputs.size()));
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (outputs.empty()) {
      std::cout << results[i] << '\n';
    } else {
      wgx::save(outputs[i], results[i]);
    }
  }
}

}  // namespace cli
