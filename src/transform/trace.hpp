// From calls of bind() to an ir::Function.
#pragma once

#include <unordered_map>

#include "ir/function.hpp"
#include "tensor/bind.hpp"

namespace wgx::transform {

// A function, and what its caller does with its tensors.
struct Traced {
  ir::Function function;
  // Those that its equations name.
  std::vector<BackendPtr> devices;
  // By output: the input whose place it takes, which it may be written over.
  std::vector<std::optional<std::size_t>> replaces{};
  // By input: whether the caller gives it up.
  std::vector<bool> is_given{};
};

// While one lives, nothing that this thread binds runs. Its results have types and no values, and reading one raises.
class Tracer : public Recorder {
 public:
  Nodes record(const schedule::Call& call) override;

  NodePtr add_input(const ir::Type& type, const BackendPtr& backend);
  // A node that this has not made is captured: it becomes the next input.
  ir::Variable variable_of(const NodePtr& node);

  // What has been recorded, with no outputs, and by variable the node that stands for it or was captured as it.
  struct Recorded {
    Traced traced;
    std::vector<NodePtr> nodes;
  };
  [[nodiscard]] const Recorded& recorded() const { return recorded_; }
  // It then starts anew.
  Recorded take();

 private:
  NodePtr placeholder(const ir::Type& type, const BackendPtr& backend);
  ir::Variable add_variable(const NodePtr& node);

  Recorded recorded_;
  std::unordered_map<const schedule::Node*, ir::Variable> captured_;
};

}  // namespace wgx::transform
