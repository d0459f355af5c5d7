// What convolutions and pools share: a window that slides over the last one or two axes.
#pragma once

#include "tensor/primitives.hpp"
#include "wgx/conv.hpp"

namespace wgx {

// It checks the sizes. One spatial axis is taken as the second of two.
class Sliding {
 public:
  Sliding(std::string_view function, const Shape& input, std::size_t axes);

  [[nodiscard]] std::int64_t channels() const { return images_[1]; }
  // A value for each of two axes, of at least `least`. The axis that is made up gets that.
  [[nodiscard]] std::array<std::int64_t, 2> both(const PerAxis& given, std::string_view what,
                                                 std::int64_t least = 1) const;
  void set_windows(std::array<std::int64_t, 2> taps, const PerAxis& stride, const Padding& padding,
                   const PerAxis& dilation);

  // The rest need the windows.
  [[nodiscard]] const ir::Windows& windows() const { return windows_; }
  [[nodiscard]] Shape result_shape(std::int64_t filters) const;
  // These give the input's lane, and nothing is empty. `weight` is (group, filter, channel, height, width).
  [[nodiscard]] Tensor convolve(const NodePtr& input, const NodePtr& weight) const;
  [[nodiscard]] Tensor max_pool(const NodePtr& input, const Shape& taps) const;

 private:
  [[nodiscard]] NodePtr grouped(const NodePtr& input, std::int64_t groups) const;
  [[nodiscard]] std::array<PadWidth, 2> widths(const Padding& padding) const;

  [[nodiscard]] Tensor multiply_patches(const NodePtr& input, const NodePtr& weight) const;

  std::string_view function_;
  Shape input_;
  std::size_t axes_;
  Shape images_;  // Always (batch, channels, height, width).
  ir::Windows windows_{};
};

}  // namespace wgx
