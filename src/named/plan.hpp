// One operation or a pipe of them, with its inputs: what a call or an item of a batch runs.
#pragma once

#include "named/definition.hpp"
#include "shader/attempt.hpp"
#include "wgx/pipe.hpp"

namespace wgx::named {

class Plan {
 public:
  Plan(const Operation& operation, const Inputs& inputs, const RunOptions& options);
  // Null data stands for the pipe's own.
  Plan(const Pipe& pipe, const Input* data, const RunOptions& options);

  [[nodiscard]] const std::string& name() const { return name_; }

  // Finds the device, looks the names up, and starts the call in the journal. The rest comes after this.
  shader::Call& start();

  [[nodiscard]] shader::Call& call() { return *call_; }
  // Whether the inputs are on the host and each step can run there.
  [[nodiscard]] bool can_use_cpu() const { return can_use_cpu_; }

  // With `queue`, no result stays pending.
  [[nodiscard]] Results evaluate(const Device& device, bool queue) const;

 private:
  std::string name_;
  std::optional<Input> data_;
  std::vector<detail::Step> steps_;
  std::vector<DefinitionPtr> definitions_;
  std::optional<Device> device_;
  std::unique_ptr<shader::Call> call_;
  bool can_use_cpu_ = false;
};

// With the defaults. Raises if one is unknown or missing.
Inputs checked_inputs(const std::string& name, const Definition& definition, Inputs inputs);

}  // namespace wgx::named
