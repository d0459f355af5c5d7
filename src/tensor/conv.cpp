#include "wgx/conv.hpp"

#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "tensor/sliding.hpp"
#include "wgx/elementwise.hpp"

namespace wgx {
namespace {

// That of the result. The bias is added before the result is rounded to 16 bits.
DType with_bias(DType dtype, const schedule::Node& weight, const std::optional<Tensor>& bias,
                std::string_view function) {
  if (!bias) return dtype;
  const schedule::Node& node = *node_of(*bias, function);
  require_same_device(weight, node, function);
  if (node.shape != Shape{weight.shape[0]})
    fail<ShapeError>(function, "a bias of shape {} does not suit {} filters", node.shape, weight.shape[0]);
  return promote(dtype, node.dtype);
}

// With no number of groups, there is one for each channel.
Tensor convolved(std::string_view function, std::size_t axes, const Tensor& x, const Tensor& weight,
                 const DepthwiseOptions& options, std::optional<std::int64_t> given_groups) {
  refuse_inside_map(function);
  const NodePtr& input = node_of(x, function);
  const NodePtr& filters = node_of(weight, function);
  const Shape& shape = filters->shape;
  Sliding sliding(function, input->shape, axes);
  if (shape.size() != axes + 2 || element_count(std::span(shape.begin() + 2, axes)) == 0 ||
      (!given_groups && shape[1] != 1)) {
    fail<ShapeError>(function, "the weight has shape {}, and must be (filters, {}, {}), with at least one tap", shape,
                     given_groups ? "channels / groups" : "1", axes == 1 ? "taps" : "height, width");
  }
  const std::int64_t groups = given_groups.value_or(std::max<std::int64_t>(1, sliding.channels()));
  if (groups < 1 || groups > max_elements)
    fail<ArgumentError>(function, "groups is {}, and must be from 1 to {}", groups, max_elements);
  if (sliding.channels() != shape[1] * groups) {
    fail<ShapeError>(
        function,
        "the input of shape {} has {} channels, but the weight of shape {} takes {}: {} for each of {} groups",
        input->shape, sliding.channels(), shape, shape[1] * groups, shape[1], groups);
  }
  if (shape[0] % groups != 0)
    fail<ShapeError>(function, "the {} filters of the weight of shape {} do not divide into {} groups", shape[0], shape,
                     groups);
  require_same_device(*input, *filters, function);
  if (!is_floating(input->dtype) && !is_floating(filters->dtype)) {
    fail<DTypeError>(function, "takes floats, and was given {} and {}; cast with astype", input->dtype, filters->dtype);
  }
  const DType dtype = promote(input->dtype, filters->dtype);
  const DType result_dtype = with_bias(dtype, *filters, options.bias, function);
  require_real(result_dtype, function);
  const std::array taps{axes == 2 ? shape[2] : 1, shape.back()};
  sliding.set_windows(taps, options.stride, options.padding, options.dilation);

  Tensor result = wrap(prim::fill(input->backend, widened(dtype), sliding.result_shape(shape[0]), 0));
  if (x.size() > 0 && weight.size() > 0) {
    const NodePtr data = as_dtype(filters, dtype);
    prim::compute(data);
    result = sliding.convolve(as_dtype(input, dtype),
                              prim::reshape(data, {groups, shape[0] / groups, shape[1], taps[0], taps[1]}));
  }
  if (options.bias) result = result + reshape(*options.bias, axes == 2 ? Shape{shape[0], 1, 1} : Shape{shape[0], 1});
  return astype(result, result_dtype);
}

DepthwiseOptions without_groups(const ConvOptions& options) {
  return {options.bias, options.stride, options.padding, options.dilation};
}

}  // namespace

Tensor conv1d(const Tensor& x, const Tensor& weight, const ConvOptions& options) {
  return convolved("conv1d", 1, x, weight, without_groups(options), options.groups);
}

Tensor conv2d(const Tensor& x, const Tensor& weight, const ConvOptions& options) {
  return convolved("conv2d", 2, x, weight, without_groups(options), options.groups);
}

Tensor depthwise_conv2d(const Tensor& x, const Tensor& weight, const DepthwiseOptions& options) {
  return convolved("depthwise_conv2d", 2, x, weight, options, std::nullopt);
}

}  // namespace wgx
