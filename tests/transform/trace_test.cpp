#include "transform/trace.hpp"

#include "minilm.hpp"
#include "resnet18.hpp"
#include "support/shaders.hpp"
#include "transform/same_bits.hpp"

namespace test {
namespace {

using namespace wgx;
using transform::interpret;
using transform::Tensors;
using transform::trace;

TEST(Trace, PrintsItsEquations) {
  const Tensor weight = asarray({1.0, 2.0, 3.0});
  const auto body = [&](const Tensors& in) { return Tensors{sum(tanh(in[0]) * weight, 1, {.keepdims = true})}; };
  EXPECT_EQ(to_string(trace(body, {zeros({2, 3})}).function),
            "function(%0: float32(2, 3))\n"
            "  captures %2: float32(3,)\n"
            "  %1: float32(2, 3) = elementwise[op=tanh](%0)\n"
            "  %3: float32(2, 3) = view[layout=(0, 1) from 0](%2)\n"
            "  %4: float32(2, 3) = elementwise[op=multiply](%1, %3)\n"
            "  %5: float32(2,) = reduce[reduction=sum, axes=2, again=false](%4)\n"
            "  %6: float32(2, 1) = view[layout=(1, 1) from 0](%5)\n"
            "  return %6\n");
}

TEST(Trace, RunsNothingAndGivesEqualFunctionsForEqualWork) {
  const Tensor x = asarray(counting(12), {3, 4});
  const auto scaled = [](double k) { return [k](const Tensors& in) { return Tensors{cumsum(sort(in[0] * k))}; }; };
  EXPECT_EQ(counted([&] { trace(scaled(2), {x}); }).dispatches, 0);
  EXPECT_TRUE(trace(scaled(2), {x}).function == trace(scaled(2), {x + 1}).function);
  EXPECT_FALSE(trace(scaled(2), {x}).function == trace(scaled(3), {x}).function);
}

TEST(Trace, TheFunctionTakesNewValuesAndLeavesThemAlone) {
  const auto body = [](const Tensors& in) {
    Tensor x = in[0];
    x += 1;
    x.assign({0}, 9);
    return Tensors{x, in[0], x};
  };
  const transform::Traced traced = trace(body, {zeros(3)});
  const Tensor x = asarray({1.0, 2.0, 3.0});
  const Tensors results = interpret(traced, {x});
  EXPECT_TRUE(holds(results[0], {9, 3, 4}));
  EXPECT_TRUE(holds(results[1], {1, 2, 3}));
  EXPECT_TRUE(holds(results[2], {9, 3, 4}));
  // Under another trace, it is written out again.
  const auto twice = [&](const Tensors& in) { return interpret(traced, {interpret(traced, in)[0]}); };
  EXPECT_TRUE(holds(interpret(trace(twice, {x}), {x})[0], {9, 4, 5}));

  EXPECT_RAISES(ArgumentError, "traced as float32(3,), and is float32(4,)", interpret(traced, {zeros(4)}));
  EXPECT_RAISES(ArgumentError, "takes 1 tensors", interpret(traced, {}));
  EXPECT_RAISES(ArgumentError, "another device",
                interpret(traced, {zeros(3, {.device = Device(DeviceOptions{.device = "cpu"})})}));
}

TEST(Trace, ValuesCannotBeRead) {
  const auto traced = [](const std::function<void(const Tensor&)>& use) {
    trace([&](const Tensors& in) { return use(in[0]), in; }, {ones(4)});
  };
  EXPECT_RAISES(ArgumentError, "is traced", traced([](const Tensor& x) { static_cast<void>(sum(x).item<float>()); }));
  EXPECT_RAISES(ArgumentError, "is traced", traced([](const Tensor& x) { to_string(x); }));
  EXPECT_RAISES(ArgumentError, "is traced", traced([](const Tensor& x) { bincount(astype(x, int32)); }));
  EXPECT_RAISES(ArgumentError, "depends on its values", traced([](const Tensor& x) { masked_select(x, x) + 1; }));
  EXPECT_RAISES(ArgumentError, "is traced", traced([](const Tensor&) {
                  Floats on_host{1};
                  run_kernel(doubling, {on_host}, {.cpu = double_on_cpu});
                }));
  Tensor escaped;
  traced([&](const Tensor& x) { escaped = x * 2; });
  EXPECT_RAISES(ArgumentError, "is traced", escaped + 1);
  EXPECT_TRUE(holds(ones(1) + 1, {2}));
}

TEST(Trace, ABadIndexRaisesWhenItIsInterpreted) {
  const auto traced = trace([](const Tensors& in) { return Tensors{take(arange(3), in[0])}; }, {arange(2)});
  EXPECT_TRUE(holds(interpret(traced, {asarray({2, -3})})[0], {2, 0}));
  EXPECT_RAISES(IndexError, "[take] index 3", interpret(traced, {asarray({0, 3})})[0].to_vector<int>());
}

// The networks have the real ones' layers, and are narrower.
class TracedNetwork : public testing::Test {
 protected:
  void add(const std::string& name, const Shape& shape, double middle = 0) {
    weights[name] = contiguous((uniform(shape, weights.size()) - 0.5) * 0.3 + middle);
  }
  void add_layer(const std::string& name, const Shape& shape, double middle = 0) {
    add(name + ".weight", shape, middle);
    add(name + ".bias", shape[0]);
  }

  static void check(const std::function<Tensor(const Tensor&)>& model, const Tensor& input) {
    const auto traced = trace([&](const Tensors& in) { return Tensors{model(in[0])}; }, {zeros_like(input)});
    Tensor plain;
    Tensor replayed;
    const Counters first = counted([&] { compute(plain = model(input)); });
    const Counters second = counted([&] { compute(replayed = interpret(traced, {input})[0]); });
    EXPECT_TRUE(same_bits(plain, replayed));
    EXPECT_TRUE(all(isfinite(plain) & (plain != 0)).item<bool>());
    EXPECT_EQ(second.dispatches, first.dispatches);
    EXPECT_LE(second.peak_bytes, first.peak_bytes);
  }

  std::map<std::string, Tensor> weights;
};

TEST_F(TracedNetwork, MiniLM) {
  constexpr int features = 48;
  add("embeddings.word_embeddings.weight", {50, features});
  add("embeddings.position_embeddings.weight", {16, features});
  add("embeddings.token_type_embeddings.weight", {2, features});
  add_layer("embeddings.LayerNorm", features, 1);
  for (int i = 0; i < 6; ++i) {
    const std::string layer = std::string("encoder.layer.").append(std::to_string(i)).append(".");
    for (const char* part : {"self.query", "self.key", "self.value", "output.dense"})
      add_layer(layer + "attention." + part, {features, features});
    add_layer(layer + "intermediate.dense", {4 * features, features});
    add_layer(layer + "output.dense", {features, 4 * features});
    for (const char* part : {"attention.output.LayerNorm", "output.LayerNorm"}) add_layer(layer + part, features, 1);
  }
  const Tensor ids = slice_update(astype(uniform({2, 12}, 7) * 49 + 1, int32), {1, Slice{9}}, 0);
  check(MiniLM(weights), ids);
}

TEST_F(TracedNetwork, ResNet18) {
  const auto add_conv = [&](const std::string& conv, const std::string& norm, int filters, int channels, int taps) {
    add(conv + ".weight", {filters, channels, taps, taps});
    add_layer(norm, filters, 1);
    add(norm + ".running_mean", filters);
    add(norm + ".running_var", filters, 1);
  };
  add_conv("conv1", "bn1", 8, 3, 7);
  for (int i = 0, channels = 8; i < 8; ++i) {
    const std::string name = std::string("layer").append(std::to_string(1 + i / 2)).append(i % 2 == 0 ? ".0." : ".1.");
    const int filters = 8 << (i / 2);
    add_conv(name + "conv1", name + "bn1", filters, channels, 3);
    add_conv(name + "conv2", name + "bn2", filters, filters, 3);
    if (filters != channels) add_conv(name + "downsample.0", name + "downsample.1", filters, channels, 1);
    channels = filters;
  }
  add_layer("fc", {10, 64});
  check(ResNet18(weights), contiguous(uniform({2, 3, 64, 64}, 3)));
}

}  // namespace
}  // namespace test
