// The sentence encoder MiniLM: a small BERT, whose outputs are averaged over the tokens.
#pragma once

#include <map>
#include <string>
#include <wgx/wgx.hpp>

class MiniLM {
 public:
  static constexpr int heads = 12;

  explicit MiniLM(std::map<std::string, wgx::Tensor> weights) : weights_(std::move(weights)) {}

  // From token ids of (texts, tokens), padded with 0, to unit vectors of (texts, features).
  wgx::Tensor operator()(const wgx::Tensor& ids) const {
    const std::int64_t most = weight("embeddings.position_embeddings.weight").shape(0);
    if (ids.ndim() != 2 || ids.shape(1) > most) {
      throw std::runtime_error("the ids must be (texts, tokens), with up to " + std::to_string(most) + " tokens");
    }
    const wgx::Tensor padding = wgx::expand_dims(ids == 0, 2);
    const wgx::Tensor positions = wgx::arange(0, ids.shape(1), 1, {.device = ids.device()});
    wgx::Tensor x =
        norm("embeddings.LayerNorm", wgx::embedding(weight("embeddings.word_embeddings.weight"), ids) +
                                         wgx::embedding(weight("embeddings.position_embeddings.weight"), positions) +
                                         weight("embeddings.token_type_embeddings.weight").index({0}));
    for (int i = 0; weights_.contains(layer(i) + "output.dense.weight"); ++i) {
      x = norm(layer(i) + "attention.output.LayerNorm",
               x + linear(layer(i) + "attention.output.dense", attention(i, x, padding)));
      const wgx::Tensor hidden = wgx::gelu(linear(layer(i) + "intermediate.dense", x));
      x = norm(layer(i) + "output.LayerNorm", x + linear(layer(i) + "output.dense", hidden));
    }
    // The mean has the direction of the sum.
    const wgx::Tensor total = wgx::sum(wgx::astype(wgx::masked_fill(x, padding, 0), wgx::float32), 1);
    return total / wgx::maximum(wgx::sqrt(wgx::sum(total * total, 1, {.keepdims = true})), 1e-12);
  }

 private:
  static std::string layer(int i) { return "encoder.layer." + std::to_string(i) + "."; }

  [[nodiscard]] const wgx::Tensor& weight(const std::string& name) const {
    if (!weights_.contains(name)) throw std::runtime_error("the weights have no " + name + ": is this MiniLM?");
    return weights_.at(name);
  }

  [[nodiscard]] wgx::Tensor linear(const std::string& name, const wgx::Tensor& x) const {
    return wgx::matmul(x, weight(name + ".weight").T()) + weight(name + ".bias");
  }

  [[nodiscard]] wgx::Tensor norm(const std::string& name, const wgx::Tensor& x) const {
    return wgx::layer_norm(x, {.weight = weight(name + ".weight"), .bias = weight(name + ".bias"), .eps = 1e-12});
  }

  [[nodiscard]] wgx::Tensor attention(int i, const wgx::Tensor& x, const wgx::Tensor& padding) const {
    // As (texts, heads, tokens, features of a head).
    const auto split = [&](const char* part) {
      const wgx::Tensor all = linear(layer(i) + "attention.self." + part, x);
      return wgx::permute_dims(wgx::reshape(all, {x.shape(0), x.shape(1), heads, -1}), {0, 2, 1, 3});
    };
    const wgx::Tensor mixed = wgx::scaled_dot_product_attention(
        split("query"), split("key"), split("value"), {.mask = wgx::reshape(~padding, {x.shape(0), 1, 1, -1})});
    return wgx::reshape(wgx::permute_dims(mixed, {0, 2, 1, 3}), x.shape());
  }

  std::map<std::string, wgx::Tensor> weights_;
};
