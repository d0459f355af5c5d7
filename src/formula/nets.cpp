// The functions that neural networks are made of.
#include "wgx/nets.hpp"
#include "formula/functions.hpp"

namespace wgx::formula {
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

void add_nets(Table& t) {
  t.family = "conv";
  const auto conv = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, weight, bias=None, stride=1, padding=0, dilation=1, groups=1", summary, [=](const Call& c) {
      return function(c[0].tensor(), c[1].tensor(),
                      {c[2].optional_tensor(), per_axis(c[3]), padding(c[4]), per_axis(c[5]), c[6].integer()});
    });
  };
  conv("conv1d", "Of (batch, channels, length) with (filters, channels / groups, taps)", conv1d);
  conv("conv2d", "Of (batch, channels, height, width) with (filters, channels / groups, height, width)", conv2d);
  t.add("depthwise_conv2d", "x, weight, bias=None, stride=1, padding=0, dilation=1",
        "conv2d with a group for each channel", [](const Call& c) {
          return depthwise_conv2d(c[0].tensor(), c[1].tensor(),
                                  {c[2].optional_tensor(), per_axis(c[3]), padding(c[4]), per_axis(c[5])});
        });

  t.family = "nets";
  const auto pool = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, kernel_size, stride=None, padding=0", summary, [=](const Call& c) {
      return function(c[0].tensor(), per_axis(c[1]), {per_axis(c[c[2].value().is_none() ? 1 : 2]), per_axis(c[3])});
    });
  };
  pool("max_pool2d", "The largest in each window; NaN wins", max_pool2d);
  pool("avg_pool2d", "The mean of each window; padding counts as zeros", avg_pool2d);
  t.add("softmax", "x, axis=-1", "exp(x) over its sum along an axis; -inf gives 0",
        [](const Call& c) { return softmax(c[0].tensor(), c[1].axis()); });
  t.add("log_softmax", "x, axis=-1", "Its logarithm",
        [](const Call& c) { return log_softmax(c[0].tensor(), c[1].axis()); });
  t.add("layer_norm", "x, weight=None, bias=None, eps=1e-5",
        "Mean 0 and variance 1 along the last axis, times weight, plus bias", [](const Call& c) {
          return layer_norm(c[0].tensor(), {c[1].optional_tensor(), c[2].optional_tensor(), c[3].real()});
        });
}

}  // namespace wgx::formula
