// wgx kernel
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>

#include "outputs.hpp"
#include "terminal.hpp"
#include "values.hpp"

namespace cli {
namespace {

class Simulation {
 public:
  explicit Simulation(const KernelArguments& given)
      : kernel_(wgx::Kernel::load(given.file, {.entry = given.entry, .bounds = given.bounds})),
        variables_(kernel_.variables()),
        inputs_(read_inputs(given.values, wgx::default_device())) {
    for (const wgx::VariableInfo& variable : variables_) {
      if (variable.kind == "storage" && inputs_.contains(variable.name)) take_buffer(variable);
    }
    for (const auto& [name, count] : split_pairs(given.zeros, "NAME=COUNT")) add_zeros(name, count);
    for (const std::string& pair : given.swaps) add_swap(pair);
    for (const std::string& name : written()) buffers_.try_emplace(name);
  }

  [[nodiscard]] Words written() const {
    Words names;
    for (const wgx::VariableInfo& variable : variables_) {
      if (variable.used && variable.written) names.push_back(variable.name);
    }
    return names;
  }

  const wgx::Tensor& buffer(const std::string& name) {
    if (!buffers_.contains(storage(name).name)) throw std::runtime_error("'" + name + "' is not an array with a value");
    return buffers_[name];
  }

  void run(std::int64_t steps, const wgx::LaunchOptions& options) {
    wgx::KernelArguments arguments;
    for (auto& [name, tensor] : buffers_) arguments.emplace_back(name, tensor);
    for (const auto& [name, input] : inputs_) arguments.emplace_back(name, input);
    StatusLine status;
    for (std::int64_t step = 0; step < steps; ++step) {
      for (const auto& [a, b] : swaps_) {
        if (step > 0) std::swap(buffers_[a], buffers_[b]);
      }
      kernel_(arguments, options);
      if (status.is_due()) status.show(fmt::format("step {} of {}", step + 1, steps));
    }
    // Either name of a pair gives the last state, so nobody has to count the swaps.
    for (const auto& [a, b] : swaps_) {
      if (storage(a).written != storage(b).written) buffers_[a] = buffers_[b] = buffers_[storage(a).written ? a : b];
    }
  }

 private:
  [[nodiscard]] const wgx::VariableInfo& storage(const std::string& name) const {
    Words known;
    for (const wgx::VariableInfo& variable : variables_) {
      if (variable.kind != "storage") continue;
      if (variable.name == name) return variable;
      known.push_back(variable.name);
    }
    throw std::runtime_error(
        fmt::format("the shader has no storage buffer '{}'; it has {}", name, fmt::join(known, ", ")));
  }

  // Numbers become a tensor of the variable's type, where they are its elements or it is written.
  void take_buffer(const wgx::VariableInfo& variable) {
    const wgx::Input::Value& value = inputs_.at(variable.name).value();
    if (const auto* tensor = std::get_if<wgx::Tensor>(&value)) {
      buffers_[variable.name] = *tensor;
    } else if (variable.dtype && (variable.written || variable.type.find("vec3") == std::string::npos)) {
      const auto* list = std::get_if<std::vector<wgx::Scalar>>(&value);
      const std::vector<wgx::Scalar> numbers = list != nullptr ? *list : std::vector{std::get<wgx::Scalar>(value)};
      for (const wgx::Scalar number : numbers) {
        if (!wgx::is_floating(*variable.dtype) && number.value() != std::trunc(number.value()))
          throw std::runtime_error(
              fmt::format("'{}' is {}, and cannot hold {}", variable.name, variable.type, number.value()));
      }
      const wgx::Tensor typed =
          wgx::detail::from_numbers(numbers, numbers.size(), {variable.dtype, "cpu"}, variable.name);
      buffers_[variable.name] = wgx::to_device(typed, wgx::default_device());
    } else {
      return;
    }
    inputs_.erase(variable.name);
  }

  void add_zeros(const std::string& name, const std::string& text) {
    const std::optional<wgx::Scalar> count = parse_number(text);
    if (!count || count->value() < 0 || count->value() > 0x1p53 || count->value() != std::trunc(count->value()))
      throw UsageError("--zeros takes NAME=COUNT, and '" + text + "' is no count");
    if (inputs_.contains(name) || buffers_.contains(name)) throw UsageError("'" + name + "' is given twice");
    buffers_[name] = kernel_.zeros(name, static_cast<std::int64_t>(count->value()));
  }

  void add_swap(const std::string& pair) {
    const std::size_t comma = pair.find(',');
    std::string a = pair.substr(0, comma);
    std::string b = comma == std::string::npos ? a : pair.substr(comma + 1);
    if (a == b) throw UsageError("--swap takes two names, as A,B");
    if (!buffers_.contains(storage(a).name)) std::swap(a, b);
    const wgx::Tensor first = buffer(a);
    const wgx::Tensor& second = buffers_.try_emplace(storage(b).name, wgx::zeros_like(first)).first->second;
    if (first.dtype() != second.dtype() || first.size() != second.size()) {
      throw std::runtime_error(
          fmt::format("--swap needs two arrays of one size and type, and {} has {} {} while {} has {} {}", a,
                      first.size(), name(first.dtype()), b, second.size(), name(second.dtype())));
    }
    // --zeros knows no shape, and a file does.
    const wgx::Shape shape = first.ndim() >= second.ndim() ? first.shape() : second.shape();
    for (const std::string& name : {a, b}) buffers_[name] = wgx::reshape(buffers_[name], shape);
    swaps_.emplace_back(a, b);
  }

  wgx::Kernel kernel_;
  std::vector<wgx::VariableInfo> variables_;
  wgx::Inputs inputs_;
  std::map<std::string, wgx::Tensor> buffers_;
  std::vector<std::pair<std::string, std::string>> swaps_;
};

}  // namespace

void run_kernel(const KernelArguments& arguments) {
  const std::map<std::string, std::string> outputs = split_pairs(arguments.outputs, "NAME=FILE");
  Words files;
  for (const auto& [name, file] : outputs) files.push_back(file);
  const Outputs destinations(files, arguments.values);
  Simulation simulation(arguments);
  // A wrong name is found before the work is done.
  for (const auto& [name, file] : outputs) simulation.buffer(name);
  simulation.run(arguments.steps, {std::span(arguments.threads), std::span(arguments.workgroups)});
  std::vector<wgx::Tensor> results;
  results.reserve(outputs.size());
  for (const auto& [name, file] : outputs) results.push_back(simulation.buffer(name));
  destinations.save(results);
  const Words printed = outputs.empty() ? simulation.written() : Words();
  for (const std::string& name : printed)
    std::cout << (printed.size() > 1 ? name + " =\n" : "") << simulation.buffer(name) << '\n';
}

}  // namespace cli
