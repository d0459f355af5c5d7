/// The other layers of neural networks, as PyTorch's. Where a float is needed, integers give the dtype that exp would.
#pragma once

#include "wgx/conv.hpp"

namespace wgx {

struct PoolOptions {
  /// By default the kernel's size.
  std::optional<PerAxis> stride{};
  /// On both sides of an axis; at most half the kernel's size.
  PerAxis padding = 0;
};

/// Over the last two axes of (batch, channels, height, width). The batch may be left out.
/// NaN wins, and padding never does.
WGX_API Tensor max_pool2d(const Tensor& x, const PerAxis& kernel_size, const PoolOptions& options = {});
/// Padding counts as zeros.
WGX_API Tensor avg_pool2d(const Tensor& x, const PerAxis& kernel_size, const PoolOptions& options = {});

/// -inf gives exactly 0. A row that has NaN or +inf, or only -inf, gives NaN throughout.
WGX_API Tensor softmax(const Tensor& x, int axis = -1);
WGX_API Tensor log_softmax(const Tensor& x, int axis = -1);

struct LayerNormOptions {
  /// Each has the size of the last axis.
  std::optional<Tensor> weight{};
  std::optional<Tensor> bias{};
  double eps = 1e-5;
};

/// (x - mean) / sqrt(variance + eps) * weight + bias, over the last axis.
WGX_API Tensor layer_norm(const Tensor& x, const LayerNormOptions& options = {});

}  // namespace wgx
