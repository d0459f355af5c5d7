// Networks give the same bits when they are compiled.
#include "minilm.hpp"
#include "resnet18.hpp"
#include "transform/same_bits.hpp"

namespace test {
namespace {

using namespace wgx;

// The networks have the real ones' layers, and are narrower.
class CompiledNetwork : public testing::Test {
 protected:
  void add(const std::string& name, const Shape& shape, double middle = 0) {
    weights[name] = contiguous((uniform(shape, weights.size()) - 0.5) * 0.3 + middle);
  }
  void add_layer(const std::string& name, const Shape& shape, double middle = 0) {
    add(name + ".weight", shape, middle);
    add(name + ".bias", shape[0]);
  }

  static void check(const std::function<Tensor(const Tensor&)>& model, const Tensor& input) {
    Tensor plain;
    compute(input);
    const Counters first = counted([&] { compute(plain = model(input)); });
    EXPECT_TRUE(all(isfinite(plain) & (plain != 0)).item<bool>());
    const auto fast = compile(model);
    for (int call = 0; call < 4; ++call) {
      Tensor replayed;
      const Counters second = counted([&] { replayed = fast(input); });
      EXPECT_TRUE(same_bits(plain, replayed));
      EXPECT_LE(second.dispatches, first.dispatches);
      EXPECT_LE(second.peak_bytes, first.peak_bytes + 4096);
    }
  }

  std::map<std::string, Tensor> weights;
};

TEST_F(CompiledNetwork, MiniLM) {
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

TEST_F(CompiledNetwork, ResNet18) {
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
