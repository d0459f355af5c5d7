// Between a Tensor and its node.
#pragma once

#include "core/fail.hpp"
#include "device/open.hpp"
#include "schedule/node.hpp"

namespace wgx {

[[noreturn]] void refuse_tensor(std::string_view function);

inline const NodePtr& node_of(const Tensor& tensor, std::string_view function) {
  const NodePtr& node = detail::Access::node(tensor);
  if (!node) refuse_tensor(function);
  return node;
}

inline Tensor wrap(NodePtr node) { return detail::Access::wrap(std::move(node)); }

}  // namespace wgx
