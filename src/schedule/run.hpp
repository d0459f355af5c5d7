// What each primitive does when it is not being traced. Only bind() calls this.
#pragma once

#include "schedule/node.hpp"

namespace wgx::schedule {

// The caller's own handle, and not a copy, so that a primitive that works in place can tell if it is the only one.
class Input {
 public:
  Input(const NodePtr& node) : node_(&node) {}
  operator const NodePtr&() const { return *node_; }
  Node& operator*() const { return **node_; }
  Node* operator->() const { return node_->get(); }

 private:
  const NodePtr* node_;
};

using Nodes = SmallVector<NodePtr, 2>;

struct Call {
  const ir::Primitive& primitive;
  std::span<const Input> inputs;
  const BackendPtr& backend;

  // As infer() gives them. The rules that only build a pending node do without.
  [[nodiscard]] ir::Types results() const;
};

// Gives no nodes, with nothing done, for a routine that the back end does not support.
Nodes run(const Call& call);

// A layer further down knows how to run users' shaders.
class ShaderRunner : public ir::ShaderCode {
 public:
  [[nodiscard]] virtual Nodes run(const ir::Shader& launch, const Call& call) const = 0;
};

}  // namespace wgx::schedule
