// What the public handles hide.
#pragma once

#include "core/fail.hpp"
#include "graph/graph.hpp"
#include "wgx/tensor.hpp"

namespace wgx {

using graph::BackendPtr;
using graph::NodePtr;

struct detail::Access {
  static const NodePtr& node(const Tensor& tensor) { return tensor.node_; }
  static Tensor wrap(NodePtr node) {
    Tensor tensor;
    tensor.node_ = std::move(node);
    return tensor;
  }
  static __int128_t integer(Scalar number) {
    return number.value_ < 0 ? __int128_t{static_cast<std::int64_t>(number.integer_bits_)} : number.integer_bits_;
  }
  static const std::shared_ptr<DeviceState>& state(const Device& device) { return device.state_; }
  static Device device(std::shared_ptr<DeviceState> state) { return Device(std::move(state)); }
};

inline const NodePtr& node_of(const Tensor& tensor, std::string_view function) {
  const NodePtr& node = detail::Access::node(tensor);
  if (!node) fail<ArgumentError>(function, "the tensor has no value: it was never assigned, or was moved from");
  return node;
}

inline Tensor wrap(NodePtr node) { return detail::Access::wrap(std::move(node)); }

// Opens the device, or the default one, if it is not open.
BackendPtr open(const std::optional<Device>& device);
Device device_of(const backend::Backend& backend);

}  // namespace wgx
