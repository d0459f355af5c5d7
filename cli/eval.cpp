// wgx eval and wgx run
#include <iostream>

#include "outputs.hpp"
#include "values.hpp"

namespace cli {
namespace {

void deliver(const ComputeArguments& arguments, const std::function<std::vector<wgx::Tensor>()>& work) {
  const Words& words = arguments.outputs;
  const Outputs outputs(words, arguments.values);
  const std::vector<wgx::Tensor> results = work();
  if (words.empty()) {
    for (const wgx::Tensor& result : results) std::cout << result << '\n';
  } else if (words.size() != results.size()) {
    throw UsageError("give one -o for each result: there are " + std::to_string(results.size()) + ", and -o names " +
                     std::to_string(words.size()));
  }
  outputs.save(results);
}

}  // namespace

void run_eval(const ComputeArguments& arguments) {
  deliver(arguments, [&] { return wgx::eval_all(arguments.subject, read_arguments(arguments.values)); });
}

void run_operation(const ComputeArguments& arguments) {
  deliver(arguments, [&] {
    // The inputs stay on the host, so that the call can fall back.
    return wgx::run(arguments.subject, read_inputs(arguments.values, "cpu"), {.device = wgx::default_device()})
        .tensors();
  });
}

}  // namespace cli
