// Seeded random programs over every primitive give the same bits when they are traced and interpreted.
#include <set>

#include "support/shaders.hpp"
#include "transform/same_bits.hpp"
#include "transform/trace.hpp"

namespace test {
namespace {

using namespace wgx;
using transform::Tensors;

// Each step makes a float32 matrix of x and y, which have one shape.
using Step = std::function<Tensor(const Tensor& x, const Tensor& y)>;

Tensor indices_from(const Tensor& y, std::int64_t end) { return astype(abs(y) * 1000, int32) % end; }

std::vector<Step> steps() {
  using X = const Tensor&;
  static const Operation declared(
      Declaration{.inputs = {"a"}, .body = "result[i] = a[i] * 0.5;", .cpu = [](const CpuCall& call) {
                    std::ranges::transform(call.input<float>("a"), call.output<float>("result").begin(),
                                           [](float a) { return a / 2; });
                  }});
  return {
      [](X x, X y) { return tanh(x * y + 0.3); },
      [](X x, X y) { return astype(astype(x, float16) - astype(y > 0, uint8), float32); },
      [](X x, X y) { return flip(x, 0) + y.index({Slice{}, Slice{.step = -1}}); },
      [](X x, X y) { return reshape(x.T(), y.shape()) - y; },
      [](X x, X) { return x + normal(x.shape(), 5) * eye(x.shape(0), x.shape(1)); },
      [](X x, X y) { return roll(x, 1, 1) + pad(y, 1).index({Slice{2}, Slice{2}}); },
      [](X x, X y) { return take_along_axis(x, indices_from(y, x.shape(1))); },
      [](X x, X y) { return x.index({indices_from(y, x.shape(0)).index({Slice{}, 0})}); },
      [](X x, X y) { return slice_update(x * 2, {Slice{0, 1}}, y.index({-1})); },
      [](X x, X y) { return slice_update(x, {indices_from(y, x.shape(0)).index({0})}, 1.5); },
      [](X x, X y) {
        Tensor own = contiguous(x + 1);
        own *= y;
        return own;
      },
      [](X x, X y) {
        const Tensor a = x - y;
        const Tensor b = sin(x);
        compute(a, b);
        return a * b;
      },
      [](X x, X) { return to_device(to_device(x, Device(DeviceOptions{.device = "cpu"})) / 3, x.device()); },
      [](X x, X y) { return x - mean(y, 0) * var(x, 1, {.keepdims = true}); },
      [](X x, X y) { return cumsum(x.T(), 0).T() * 0.1 + cummax(y, 0); },
      [](X x, X y) { return x / (1 + max(histogram(y, {.bins = 7}).counts)); },
      [](X x, X y) { return sort(x) + argsort(y, 0) * 0.01; },
      [](X x, X y) { return x + searchsorted(sort(y.index({0})), x) * 0.01; },
      [](X x, X y) { return scatter_add(x * 1, indices_from(y, x.shape(0)).index({Slice{}, 0}), y); },
      [](X x, X y) { return softmax(x, 0) + log_softmax(y); },
      [](X x, X y) { return layer_norm(x, {.weight = y.index({0})}); },
      [](X x, X y) { return tanh(matmul(x, matmul(y.T(), y)) * 0.1); },
      [](X x, X y) {
        const Tensor filtered =
            conv2d(expand_dims(x), reshape(y.index({Slice{0, 3}, Slice{0, 3}}), {1, 1, 3, 3}), {.padding = 1});
        return squeeze(max_pool2d(tanh(filtered), 3, {.stride = 1, .padding = 1}), 0);
      },
      [](X x, X y) {
        Tensor own = x + y;
        run_kernel(doubling, {own}, {.cpu = double_on_cpu});
        return own;
      },
      [](X x, X y) {
        const Tensor z = contiguous(x + y * std::complex(0.0, 1.0));
        return imag(z * z) - real(z);
      },
      [](X x, X y) { return astype(cumsum(astype(x, float64) * y, 0), float32); },
      [](X x, X) -> Tensor { return run(declared, {{"a", x}}); },
  };
}

// Its first step is the seed's own, so that few seeds reach them all.
Tensors random_program(std::size_t seed, int length, Tensors values) {
  static const std::vector<Step> all = steps();
  Random random(seed);
  for (int i = 0; i < length; ++i) {
    const Step& step = all[i == 0 ? seed % all.size() : pick(random, 0, std::ssize(all) - 1)];
    const Tensor x = values[pick(random, 0, 2) > 0 ? values.size() - 1 : pick(random, 0, std::ssize(values) - 1)];
    values.push_back(step(x, Tensor(values[pick(random, 0, std::ssize(values) - 1)])));
  }
  const Tensor& last = values.back();
  return {last, sum(values[values.size() / 2]), masked_select(last, values[0] > 0)};
}

TEST(RandomPrograms, GiveTheBitsOfThePlainRun) {
  // Each program compiles its own kernels, so the CPU back end takes more of them, and longer ones.
  const bool is_slow = default_device().info().kind == "software";
  const bool is_cpu = default_device().info().backend == "cpu";
  std::set<std::size_t> primitives;
  for (std::size_t seed = 0; seed < steps().size() * (is_cpu ? 20 : is_slow ? 1 : 2); ++seed) {
    Random random(seed);
    const Shape shape{pick(random, 3, 40), pick(random, 3, 70)};
    const auto inputs = [&] {
      return Tensors{contiguous(normal(shape, seed)), contiguous(normal({shape[1], shape[0]}, seed + 1)).T()};
    };
    const auto body = [&](const Tensors& in) { return random_program(seed, is_slow ? 2 : 12, in); };
    const transform::Traced traced = transform::trace(body, inputs());
    for (const ir::Equation& equation : traced.function.equations) primitives.insert(equation.primitive.index());
    const Tensors plain = body(inputs());
    const Tensors replayed = interpret(traced, inputs());
    ASSERT_EQ(replayed.size(), plain.size());
    for (std::size_t i = 0; i < plain.size(); ++i)
      ASSERT_TRUE(same_bits(plain[i], replayed[i])) << "seed " << seed << "\n" << to_string(traced.function);
  }
  // A CPU function gets zeros, and so never ir::Empty.
  EXPECT_EQ(primitives.size(), std::variant_size_v<ir::Primitive> - (is_cpu ? 1 : 0));
}

}  // namespace
}  // namespace test
