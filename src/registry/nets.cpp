// The functions that neural networks are made of.
#include "wgx/nets.hpp"
#include "registry/registry.hpp"

namespace wgx::registry {
namespace {

PerAxis per_axis(const Converter& given) {
  PerAxis result(0);
  result.values = given.integers();
  return result;
}

Padding padding(const Converter& given) {
  if (given.value().as<std::string>() != nullptr) return std::string_view(given.string());
  constexpr std::string_view forms =
      "a number, one for each axis, a (before, after) pair for each axis, 'same' or 'valid'";
  Padding result(0);
  result.widths.clear();
  result.is_numbers = true;
  for (const Converter& item : given.items()) {
    if (item.value().as<Integer>() == nullptr && item.value().as<Sequence>() == nullptr) given.refuse(forms);
    const std::vector<std::int64_t> sides = item.integers();
    if (sides.empty() || sides.size() > 2) given.refuse(forms);
    result.is_numbers = result.is_numbers && item.value().is_number();
    result.widths.emplace_back(sides.front(), sides.back());
  }
  if (result.widths.empty()) given.refuse(forms);
  return result;
}

}  // namespace

WGX_TAKES(PerAxis, "ShapeLike", plain, per_axis(given));
WGX_TAKES(Padding, "Any", plain, padding(given));

void add_nets(Table& t) {
  t.family = "conv";
  const auto conv = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, weight, bias=None, stride=1, padding=0, dilation=1, groups=1", summary,
          [=](const Tensor& x, const Tensor& weight, const MaybeTensor& bias, const PerAxis& stride,
              const Padding& padding, const PerAxis& dilation,
              std::int64_t groups) { return function(x, weight, {bias, stride, padding, dilation, groups}); });
  };
  conv("conv1d", "Of (batch, channels, length) with (filters, channels / groups, taps)", conv1d);
  conv("conv2d", "Of (batch, channels, height, width) with (filters, channels / groups, height, width)", conv2d);
  t.add(
      "depthwise_conv2d", "x, weight, bias=None, stride=1, padding=0, dilation=1",
      "conv2d with a group for each channel",
      [](const Tensor& x, const Tensor& weight, const MaybeTensor& bias, const PerAxis& stride, const Padding& padding,
         const PerAxis& dilation) { return depthwise_conv2d(x, weight, {bias, stride, padding, dilation}); });

  t.family = "nets";
  const auto pool = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, kernel_size, stride=None, padding=0", summary,
          [=](const Tensor& x, const PerAxis& size, const std::optional<PerAxis>& stride, const PerAxis& padding) {
            return function(x, size, {stride, padding});
          });
  };
  pool("max_pool2d", "The largest in each window; NaN wins", max_pool2d);
  pool("avg_pool2d", "The mean of each window; padding counts as zeros", avg_pool2d);
  const auto soften = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, axis=-1", summary, [=](const Tensor& x, int axis) { return function(x, axis); });
  };
  soften("softmax", "exp(x) over its sum along an axis; -inf gives 0", softmax);
  soften("log_softmax", "Its logarithm", log_softmax);
  t.add("layer_norm", "x, weight=None, bias=None, eps=1e-5",
        "Mean 0 and variance 1 along the last axis, times weight, plus bias",
        [](const Tensor& x, const MaybeTensor& weight, const MaybeTensor& bias, double eps) {
          return layer_norm(x, {weight, bias, eps});
        });
  t.add(
      "rms_norm", "x, weight=None, eps=None", "A mean square of 1 along the last axis, times weight",
      [](const Tensor& x, const MaybeTensor& weight, std::optional<double> eps) { return rms_norm(x, {weight, eps}); });
  t.add("scaled_dot_product_attention", "q, k, v, mask=None, is_causal=False, scale=None",
        "softmax(q @ k.mT * scale + mask) @ v, of (..., heads, tokens, features); k and v may have fewer heads",
        [](const Tensor& q, const Tensor& k, const Tensor& v, const MaybeTensor& mask, bool is_causal,
           const Converter& scale) {
          // PyTorch has dropout_p before is_causal.
          if (scale.value().as<bool>() != nullptr) scale.refuse("a number or None");
          const bool is_given = !scale.value().is_none();
          return scaled_dot_product_attention(q, k, v,
                                              {mask, is_causal, is_given ? std::optional(scale.real()) : std::nullopt});
        });
  t.last().parameters.back().type = {"SupportsFloat | None", Form::plain};
}

}  // namespace wgx::registry
