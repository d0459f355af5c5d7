// The networks of examples/, with random weights. The last item of a batch is checked by plain loops on the host.
#include <algorithm>
#include <numbers>
#include <numeric>

#include "inputs.hpp"
#include "minilm.hpp"
#include "resnet18.hpp"

namespace bench {
namespace {

using Doubles = std::vector<double>;

struct Weights {
  wgx::DType dtype;
  std::map<std::string, Tensor> tensors{};

  void add(const std::string& name, const Shape& shape, double spread, double middle = 0) {
    tensors[name] = wgx::contiguous(wgx::astype(input(shape, Form::dense, tensors.size()) * spread + middle, dtype));
  }
  void add_linear(const std::string& name, std::int64_t outputs, std::int64_t inputs) {
    add(name + ".weight", {outputs, inputs}, std::sqrt(3.0 / static_cast<double>(inputs)));
    add(name + ".bias", outputs, 0.1);
  }
  void add_norm(const std::string& name, std::int64_t size) {
    add(name + ".weight", size, 0.2, 1);
    add(name + ".bias", size, 0.1);
  }
  Doubles operator[](const std::string& name) const { return tensors.at(name).to_vector<double>(); }

  // Of rows.
  [[nodiscard]] Doubles linear(const std::string& name, const Doubles& x) const {
    const Doubles w = (*this)[name + ".weight"];
    const Doubles bias = (*this)[name + ".bias"];
    const std::size_t inputs = w.size() / bias.size();
    Doubles y(x.size() / inputs * bias.size());
    for (std::size_t i = 0; i < y.size(); ++i) {
      const double* row = &x[i / bias.size() * inputs];
      y[i] = std::transform_reduce(row, row + inputs, &w[i % bias.size() * inputs], bias[i % bias.size()]);
    }
    return y;
  }
};

bool last_agrees(const Tensor& result, const Doubles& expected, double tolerance) {
  return agrees(result.index({-1}), tolerance, [&](std::int64_t i) { return expected[i]; });
}

// In float16 it is compiled, as its peer is.
std::function<void()> calling(const auto& model, const Tensor& x, wgx::DType dtype) {
  const auto plain = [=](const Tensor& given) { return model(given); };
  if (dtype != wgx::float16) return [=] { wgx::compute(plain(x)); };
  return [x, fast = wgx::compile(plain)] { wgx::compute(fast(x)); };
}

// Square planes, with a convolution and its batch norm.
struct Planes {
  std::int64_t side;
  Doubles values;

  // visit(output, input) for each output whose tap (r, s) lies inside.
  template <class Visit>
  void for_each_at_tap(std::int64_t r, std::int64_t s, std::int64_t stride, Visit visit) const {
    const std::int64_t outputs = (side + stride - 1) / stride;
    for (std::int64_t y = 0; y < outputs; ++y) {
      for (std::int64_t x = 0, row = y * stride + r; x < outputs && row >= 0 && row < side; ++x) {
        if (x * stride + s >= 0 && x * stride + s < side) visit(y * outputs + x, row * side + x * stride + s);
      }
    }
  }

  [[nodiscard]] Planes conv(const Weights& weights, const std::string& name, const std::string& norm,
                            std::int64_t stride) const {
    const Shape shape = weights.tensors.at(name + ".weight").shape();
    const Doubles w = weights[name + ".weight"];
    Planes y{(side + stride - 1) / stride};
    const std::int64_t area = y.side * y.side;
    const std::int64_t taps = shape[2];
    y.values.resize(shape[0] * area);
    for (std::int64_t i = 0; i < std::ssize(w); ++i) {
      double* out = &y.values[i / (taps * taps * shape[1]) * area];
      const double* in = &values[i / (taps * taps) % shape[1] * side * side];
      for_each_at_tap(i / taps % taps - taps / 2, i % taps - taps / 2, stride,
                      [&](std::int64_t to, std::int64_t from) { out[to] += w[i] * in[from]; });
    }
    const std::array parts{weights[norm + ".running_mean"], weights[norm + ".running_var"], weights[norm + ".weight"],
                           weights[norm + ".bias"]};
    for (std::int64_t i = 0; i < std::ssize(y.values); ++i) {
      y.values[i] = (y.values[i] - parts[0][i / area]) / std::sqrt(parts[1][i / area] + 1e-5) * parts[2][i / area] +
                    parts[3][i / area];
    }
    return y;
  }
};

std::string block_name(int i) { return "layer" + std::to_string(1 + i / 2) + "." + std::to_string(i % 2) + "."; }

Doubles resnet_on_host(const Weights& weights, const Planes& image) {
  const Planes stem = image.conv(weights, "conv1", "bn1", 2);
  // Starting from 0 is the relu.
  Planes x{stem.side / 2, Doubles(stem.values.size() / 4)};
  for (std::int64_t i = 0; i < 64 * 9; ++i) {
    double* out = &x.values[i / 9 * x.side * x.side];
    const double* in = &stem.values[i / 9 * stem.side * stem.side];
    stem.for_each_at_tap(i / 3 % 3 - 1, i % 3 - 1, 2,
                         [&](std::int64_t to, std::int64_t from) { out[to] = std::max(out[to], in[from]); });
  }
  for (int i = 0; i < 8; ++i) {
    const std::string name = block_name(i);
    const bool shrinks = i > 0 && i % 2 == 0;
    Planes y = x.conv(weights, name + "conv1", name + "bn1", shrinks ? 2 : 1);
    for (double& value : y.values) value = std::max(value, 0.0);
    y = y.conv(weights, name + "conv2", name + "bn2", 1);
    if (shrinks) x = x.conv(weights, name + "downsample.0", name + "downsample.1", 2);
    std::ranges::transform(x.values, y.values, x.values.begin(),
                           [](double a, double b) { return std::max(a + b, 0.0); });
  }
  Doubles means(512);
  const std::size_t area = x.values.size() / means.size();
  for (std::size_t i = 0; i < x.values.size(); ++i) means[i / area] += x.values[i] / static_cast<double>(area);
  return weights.linear("fc", means);
}

// Of (images, side).
Job resnet(const Shape& shape, wgx::DType dtype) {
  Weights weights{dtype};
  double products = 512 * 1000;
  const auto add = [&](const std::string& conv, const std::string& norm, std::int64_t filters, std::int64_t channels,
                       int taps, std::int64_t side) {
    weights.add(conv + ".weight", {filters, channels, taps, taps},
                std::sqrt(3.0 / static_cast<double>(channels)) / taps);
    weights.add_norm(norm, filters);
    weights.add(norm + ".running_mean", filters, 0.1);
    weights.add(norm + ".running_var", filters, 0.2, 1);
    products += static_cast<double>(filters * channels * taps * taps * side * side);
  };
  add("conv1", "bn1", 64, 3, 7, shape[1] / 2);
  for (std::int64_t i = 0, channels = 64; i < 8; ++i) {
    const std::string name = block_name(static_cast<int>(i));
    const std::int64_t filters = 64 << (i / 2);
    const std::int64_t side = shape[1] >> (2 + i / 2);
    add(name + "conv1", name + "bn1", filters, channels, 3, side);
    add(name + "conv2", name + "bn2", filters, filters, 3, side);
    if (filters != channels) add(name + "downsample.0", name + "downsample.1", filters, channels, 1, side);
    channels = filters;
  }
  weights.add_linear("fc", 1000, 512);
  const ResNet18 model(weights.tensors);
  const Tensor images = input({shape[0], 3, shape[1], shape[1]}, Form::dense, 1, dtype);
  const auto check = [=] {
    return last_agrees(model(images), resnet_on_host(weights, {shape[1], images.index({-1}).to_vector<double>()}),
                       dtype == wgx::float16 ? 0.03 : 1e-3);
  };
  return {calling(model, images, dtype), check, 0, 2 * products * static_cast<double>(shape[0])};
}

constexpr std::size_t features = 384;
constexpr int layers = 6;

std::string layer_name(int i) { return "encoder.layer." + std::to_string(i) + "."; }

Doubles norm_on_host(const Weights& weights, const std::string& name, Doubles x, const Doubles& added) {
  const Doubles scale = weights[name + ".weight"];
  const Doubles shift = weights[name + ".bias"];
  std::ranges::transform(x, added, x.begin(), std::plus());
  for (double* row = x.data(); row < x.data() + x.size(); row += features) {
    const double mean = std::reduce(row, row + features) / features;
    const double deviation = std::sqrt(std::transform_reduce(row, row + features, row, 0.0) / features - mean * mean);
    for (std::size_t i = 0; i < features; ++i) row[i] = (row[i] - mean) / deviation * scale[i] + shift[i];
  }
  return x;
}

// Of the tokens that are not padding.
Doubles minilm_on_host(const Weights& weights, const std::vector<std::size_t>& ids) {
  constexpr std::size_t width = features / MiniLM::heads;
  const Doubles words = weights["embeddings.word_embeddings.weight"];
  const Doubles type = weights["embeddings.token_type_embeddings.weight"];
  Doubles x(ids.size() * features);
  for (std::size_t i = 0; i < x.size(); ++i)
    x[i] = words[ids[i / features] * features + i % features] + type[i % features];
  x = norm_on_host(weights, "embeddings.LayerNorm", x, weights["embeddings.position_embeddings.weight"]);
  for (int layer = 0; layer < layers; ++layer) {
    const std::string name = layer_name(layer);
    const Doubles query = weights.linear(name + "attention.self.query", x);
    const Doubles key = weights.linear(name + "attention.self.key", x);
    const Doubles value = weights.linear(name + "attention.self.value", x);
    Doubles mixed(x.size());
    for (std::size_t own = 0; own < x.size(); own += width) {
      double total = 0;
      for (std::size_t other = own % features; other < x.size(); other += features) {
        const double share =
            std::exp(std::transform_reduce(&query[own], &query[own] + width, &key[other], 0.0) / std::sqrt(width));
        total += share;
        for (std::size_t i = 0; i < width; ++i) mixed[own + i] += share * value[other + i];
      }
      for (std::size_t i = 0; i < width; ++i) mixed[own + i] /= total;
    }
    x = norm_on_host(weights, name + "attention.output.LayerNorm", x,
                     weights.linear(name + "attention.output.dense", mixed));
    Doubles hidden = weights.linear(name + "intermediate.dense", x);
    for (double& h : hidden) h *= std::erfc(-h / std::numbers::sqrt2) / 2;
    x = norm_on_host(weights, name + "output.LayerNorm", x, weights.linear(name + "output.dense", hidden));
  }
  Doubles total(features);
  for (std::size_t i = 0; i < x.size(); ++i) total[i % features] += x[i];
  const double length = std::sqrt(std::transform_reduce(total.begin(), total.end(), total.begin(), 0.0));
  for (double& value : total) value /= length;
  return total;
}

// Of (texts, tokens). The last quarter of each text is padding.
Job minilm(const Shape& shape, wgx::DType dtype) {
  Weights weights{dtype};
  weights.add("embeddings.word_embeddings.weight", {30522, features}, 1);
  weights.add("embeddings.position_embeddings.weight", {512, features}, 1);
  weights.add("embeddings.token_type_embeddings.weight", {2, features}, 1);
  weights.add_norm("embeddings.LayerNorm", features);
  for (int i = 0; i < layers; ++i) {
    for (const char* part : {"self.query", "self.key", "self.value", "output.dense"})
      weights.add_linear(layer_name(i) + "attention." + part, features, features);
    weights.add_linear(layer_name(i) + "intermediate.dense", 4 * features, features);
    weights.add_linear(layer_name(i) + "output.dense", features, 4 * features);
    for (const char* part : {"attention.output.LayerNorm", "output.LayerNorm"})
      weights.add_norm(layer_name(i) + part, features);
  }
  const MiniLM model(weights.tensors);
  const std::int64_t used = shape[1] * 3 / 4;
  const Tensor ids =
      wgx::slice_update(wgx::astype(input(shape) * 15000 + 15002, wgx::int32), {wgx::Slice{}, wgx::Slice{used}}, 0);
  const auto check = [=] {
    return last_agrees(model(ids),
                       minilm_on_host(weights, ids.index({-1, wgx::Slice{0, used}}).to_vector<std::size_t>()),
                       dtype == wgx::float16 ? 2e-3 : 1e-4);
  };
  const auto products = static_cast<double>(ids.size() * layers * features * (12 * features + 2 * shape[1]));
  return {calling(model, ids, dtype), check, 0, 2 * products};
}

}  // namespace

void add_networks(std::vector<Workload>& list, const wgx::DeviceInfo& device) {
  const bool software = device.kind == "software";
  const auto add = [&](const char* row, auto make, const Shape& shape, wgx::DType dtype = wgx::float32) {
    list.push_back({row, "", shape, software || device.kind == "cpu" ? 1 : 10, [=] { return make(shape, dtype); }});
  };
  add("resnet18_1", resnet, {1, software ? 32 : 224});
  add("resnet18_32", resnet, software ? Shape{2, 32} : Shape{32, 224});
  add("minilm", minilm, software ? Shape{2, 8} : Shape{32, 128});
  if (device.kind == "cpu" || software) return;
  add("resnet18_32_f16", resnet, {32, 224}, wgx::float16);
  add("minilm_f16", minilm, {32, 128}, wgx::float16);
}

}  // namespace bench
