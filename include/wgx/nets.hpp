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

struct RmsNormOptions {
  /// It has the size of the last axis.
  std::optional<Tensor> weight{};
  /// By default the gap above 1 in float32, or in float64.
  std::optional<double> eps{};
};

/// x / sqrt(mean(x * x) + eps) * weight, over the last axis.
WGX_API Tensor rms_norm(const Tensor& x, const RmsNormOptions& options = {});

struct AttentionOptions {
  /// It broadcasts to (..., heads, queries, keys). Of bool, it is true where a key may be seen; of floats, it is added
  /// to the scores.
  std::optional<Tensor> mask{};
  /// Whether query i sees only the keys up to i.
  bool is_causal = false;
  /// By default 1 / sqrt(features).
  std::optional<double> scale{};
};

/// softmax(q @ k.mT * scale + mask) @ v, of (..., heads, tokens, features), with no room taken for the scores. k and v
/// may have fewer heads, each of which serves a group of neighbours in q. A query that sees no key gives zeros.
WGX_API Tensor scaled_dot_product_attention(const Tensor& q, const Tensor& k, const Tensor& v,
                                            const AttentionOptions& options = {});

}  // namespace wgx
