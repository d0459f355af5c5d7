// wgx eval and wgx run
#include <iostream>

#include "values.hpp"

namespace cli {
namespace {

void deliver(const std::vector<wgx::Tensor>& results, const Words& outputs) {
  for (const std::string& output : outputs) {
    if (std::ranges::count(outputs, output) > 1) throw UsageError("'" + output + "' is named for two results");
  }
  if (!outputs.empty() && outputs.size() != results.size()) {
    throw UsageError("give one -o for each result: there are " + std::to_string(results.size()) + ", and -o names " +
                     std::to_string(outputs.size()));
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (outputs.empty()) {
      std::cout << results[i] << '\n';
    } else {
      wgx::save(outputs[i], results[i]);
    }
  }
}

}  // namespace

void run_eval(const ComputeArguments& arguments) {
  deliver(wgx::eval_all(arguments.subject, read_arguments(arguments.values)), arguments.outputs);
}

void run_operation(const ComputeArguments& arguments) {
  // The inputs stay on the host, so that the call can fall back.
  const wgx::Inputs inputs = read_inputs(arguments.values, "cpu");
  deliver(wgx::run(arguments.subject, inputs, {.device = wgx::default_device()}).tensors(), arguments.outputs);
}

}  // namespace cli
