/// Convolutions, with PyTorch's layouts and meaning: the kernel is not flipped.
/// The result is pending, so the bias and elementwise work on it run in the convolution's own kernel.
/// They take float32 and float16, accumulate in float32, and give the same bits on each run on one device.
#pragma once

#include <string_view>

#include "wgx/views.hpp"

namespace wgx {

/// One number for all spatial axes, or `{height, width}`.
struct PerAxis {
  template <detail::Integer T>
  PerAxis(T all) : values{static_cast<std::int64_t>(all)} {}
  PerAxis(std::int64_t height, std::int64_t width) : values{height, width} {}

  std::vector<std::int64_t> values;
};

/// The zeros round the input.
struct WGX_API Padding {
  /// On every side.
  template <detail::Integer T>
  Padding(T all) : widths{PadWidth(all, all)} {}
  /// For two axes, `{above and below, left and right}`. For one, `{before, after}`.
  Padding(std::int64_t first, std::int64_t second) : widths{{first, first}, {second, second}}, is_numbers(true) {}
  /// `{{above, below}, {left, right}}`.
  Padding(PadWidth rows, PadWidth columns) : widths{rows, columns} {}
  /// "valid" is none. "same" gives ceil(size / stride) outputs, and puts the odd one of its zeros after the input.
  Padding(std::string_view name);
  Padding(const char* name) : Padding(std::string_view(name != nullptr ? name : "")) {}

  /// Empty for "same".
  std::vector<PadWidth> widths;
  /// Whether they were given as a number each, and not as pairs.
  bool is_numbers = false;
};

struct ConvOptions {
  /// One value for each filter.
  std::optional<Tensor> bias{};
  PerAxis stride = 1;
  Padding padding = 0;
  PerAxis dilation = 1;
  /// Channels and filters are split into this many groups, and a filter sees only its group's channels.
  std::int64_t groups = 1;
};

/// `x` is (batch, channels, length), and `weight` is (filters, channels / groups, taps). The batch may be left out.
WGX_API Tensor conv1d(const Tensor& x, const Tensor& weight, const ConvOptions& options = {});

/// `x` is (batch, channels, height, width), and `weight` is (filters, channels / groups, height, width).
/// The batch may be left out.
WGX_API Tensor conv2d(const Tensor& x, const Tensor& weight, const ConvOptions& options = {});

struct DepthwiseOptions {
  std::optional<Tensor> bias{};
  PerAxis stride = 1;
  Padding padding = 0;
  PerAxis dilation = 1;
};

/// conv2d with a group for each channel. `weight` is (channels * m, 1, height, width), for m filters to a channel.
WGX_API Tensor depthwise_conv2d(const Tensor& x, const Tensor& weight, const DepthwiseOptions& options = {});

}  // namespace wgx
