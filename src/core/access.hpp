// What the public handles hide.
#pragma once

#include "wgx/detail/wide_integer.hpp"
#include "wgx/tensor.hpp"

namespace wgx {

using NodePtr = std::shared_ptr<schedule::Node>;

struct detail::Access {
  static const NodePtr& node(const Tensor& tensor) { return tensor.node_; }
  static NodePtr& node(Tensor& tensor) { return tensor.node_; }
  static Tensor wrap(NodePtr node) {
    Tensor tensor;
    tensor.node_ = std::move(node);
    return tensor;
  }
  // Exact, or for a huge one beyond every dtype.
  static WideInteger integer(Scalar number) {
    if (number.integer_bits_ == 0 && number.value_ != 0) return (number.value_ < 0 ? -1 : 1) * (WideInteger{1} << 65);
    return number.value_ < 0 ? WideInteger{static_cast<std::int64_t>(number.integer_bits_)} : number.integer_bits_;
  }
  static std::optional<bool> automatic(const Device& device) { return device.automatic_; }
  static Device device(std::shared_ptr<DeviceState> state, std::optional<bool> automatic = {}) {
    Device device(std::move(state));
    device.automatic_ = automatic;
    return device;
  }

  // For the handles of higher layers.
  static const auto& state(const auto& handle) { return handle.state_; }
  static const auto& name(const auto& handle) { return handle.name_; }
  static Tensor* target(const auto& argument) { return argument.target_; }
  static const auto& input(const auto& argument) { return argument.input_; }
  static auto& definition(auto& operation) { return operation.definition_; }
  static const auto& data(const auto& pipe) { return pipe.data_; }
  static const auto& steps(const auto& pipe) { return pipe.steps_; }
};

}  // namespace wgx
