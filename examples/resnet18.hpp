// ResNet-18, from weights with the names that timm and torchvision give them.
#pragma once

#include <map>
#include <string>
#include <wgx/wgx.hpp>

class ResNet18 {
 public:
  explicit ResNet18(const std::map<std::string, wgx::Tensor>& weights) {
    const auto weight = [&](const std::string& name) {
      if (!weights.contains(name)) throw std::runtime_error("the weights have no " + name + ": is this ResNet-18?");
      return weights.at(name);
    };
    // Outside training, a batch norm is a scale and a shift for each channel.
    const auto layer = [&](const std::string& conv, const std::string& norm, int stride) {
      const wgx::Tensor scale = weight(norm + ".weight") * wgx::rsqrt(weight(norm + ".running_var") + 1e-5);
      const wgx::Tensor shift = weight(norm + ".bias") - weight(norm + ".running_mean") * scale;
      const wgx::Tensor filters = weight(conv + ".weight") * wgx::reshape(scale, {-1, 1, 1, 1});
      wgx::compute(filters, shift);
      return Layer{filters, {.bias = shift, .stride = stride, .padding = filters.shape(-1) / 2}};
    };
    stem_ = layer("conv1", "bn1", 2);
    for (int i = 0; i < 8; ++i) {
      const std::string name = "layer" + std::to_string(1 + i / 2) + "." + std::to_string(i % 2) + ".";
      const bool shrinks = i > 0 && i % 2 == 0;
      blocks_.push_back(
          {layer(name + "conv1", name + "bn1", shrinks ? 2 : 1), layer(name + "conv2", name + "bn2", 1),
           shrinks ? std::optional(layer(name + "downsample.0", name + "downsample.1", 2)) : std::nullopt});
    }
    classes_ = weight("fc.weight");
    class_bias_ = weight("fc.bias");
  }

  // From (batch, 3, height, width) to (batch, classes). Each relu and each sum runs in a convolution's kernel.
  wgx::Tensor operator()(const wgx::Tensor& images) const {
    wgx::Tensor x = wgx::max_pool2d(wgx::relu(stem_(images)), 3, {.stride = 2, .padding = 1});
    for (const Block& block : blocks_) {
      const wgx::Tensor branch = block.second(wgx::relu(block.first(x)));
      x = wgx::relu(branch + (block.shortcut ? (*block.shortcut)(x) : x));
    }
    return wgx::matmul(wgx::mean(x, {2, 3}), classes_.T()) + class_bias_;
  }

 private:
  struct Layer {
    wgx::Tensor filters;
    wgx::ConvOptions options;

    wgx::Tensor operator()(const wgx::Tensor& x) const { return wgx::conv2d(x, filters, options); }
  };

  struct Block {
    Layer first;
    Layer second;
    std::optional<Layer> shortcut;
  };

  Layer stem_;
  std::vector<Block> blocks_;
  wgx::Tensor classes_;
  wgx::Tensor class_bias_;
};
