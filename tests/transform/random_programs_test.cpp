// Seeded random programs over every primitive give the same bits when they are compiled.
#include <set>

#include "support/shaders.hpp"
#include "transform/same_bits.hpp"
#include "transform/trace.hpp"

namespace test {
namespace {

using namespace wgx;
using Tensors = std::vector<Tensor>;

// Each step makes a float32 matrix of x and y, which have one shape.
using Step = std::function<Tensor(const Tensor& x, const Tensor& y)>;

Tensor indices_from(const Tensor& y, std::int64_t end) { return astype(abs(y) * 1000, int32) % end; }

// The order of a sum follows what it is fused with, so its terms are ones that add up exactly.
Tensor whole(const Tensor& x) { return round(tanh(x) * 9); }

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
      [](X x, X y) { return x - mean(whole(y), 0) * var(contiguous(x), 1, {.keepdims = true}); },
      [](X x, X y) { return cumsum(whole(x).T(), 0).T() * 0.1 + cummax(y, 0); },
      [](X x, X y) { return x / (1 + max(histogram(y, {.bins = 7}).counts)); },
      [](X x, X y) { return sort(x) + argsort(y, 0) * 0.01; },
      [](X x, X y) { return x + searchsorted(sort(y.index({0})), x) * 0.01; },
      [](X x, X y) { return scatter_add(x * 1, indices_from(y, x.shape(0)).index({Slice{}, 0}), y); },
      [](X x, X y) { return softmax(x, 0) + log_softmax(y); },
      [](X x, X y) { return scaled_dot_product_attention(x, y, x, {.is_causal = true}); },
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
      [](X x, X y) { return astype(cumsum(astype(whole(x), float64) * whole(y), 0) / 7, float32); },
      [](X x, X y) { return x + sum(stack({x, y, x * y}, -1), -1) - max(stack({x, y}), 0); },
      [](X x, X y) { return (x - min(y)) / (max(y) - min(y) + sqrt(1 + sum(square(whole(y))))); },
      [](X x, X y) { return real(fft::fft(x, {.n = 8})).index({Slice{}, Slice{1, 2}}) * 0.1 + y; },
      [](X x, X y) {
        const Tensor three = tanh(y.index({Slice{0, 3}, Slice{0, 3}})) + 4 * eye(3);
        return slice_update(x, {Slice{0, 3}}, linalg::solve(three, x.index({Slice{0, 3}})));
      },
      compile([](X x, X y) { return roll(x, -2, 0) * roll(y, 3, 1); }),
      [](X x, X) -> Tensor { return run(declared, {{"a", x}}); },
  };
}

// Its first step is the seed's own, so that few seeds reach them all. It writes to its arguments too.
Tensors random_program(std::size_t seed, int length, Tensors& arguments) {
  static const std::vector<Step> all = steps();
  Random random(seed);
  Tensors made;
  const auto any = [&]() -> Tensor& {
    const auto number = static_cast<std::size_t>(pick(random, 0, std::ssize(arguments) + std::ssize(made) - 1));
    return number < arguments.size() ? arguments[number] : made[number - arguments.size()];
  };
  for (int i = 0; i < length; ++i) {
    const Step& step = all[i == 0 ? seed % all.size() : pick(random, 0, std::ssize(all) - 1)];
    const Tensor& x = i > 0 && pick(random, 0, 2) > 0 ? made.back() : any();
    made.push_back(step(x, any()));
    Tensor& target = any();
    switch (pick(random, 0, 7)) {
      case 0: target -= made.back(); break;
      case 1: target.assign({Slice{1, 3}}, made.back().index({Slice{0, 2}})); break;
      case 2: target = made.back(); break;
      default: break;
    }
  }
  return {made.back(), sum(whole(made[made.size() / 2])), made[0].index({1})};
}

TEST(RandomPrograms, GiveTheBitsOfThePlainRun) {
  // Each program compiles its own kernels, so the CPU back end takes more of them, and longer ones.
  const bool is_slow = default_device().info().kind == "software";
  const bool is_cpu = default_device().info().backend == "cpu";
  std::set<std::size_t> primitives;
  for (std::size_t seed = 0; seed < steps().size() * (is_cpu ? 20 : is_slow ? 1 : 2); ++seed) {
    Random random(seed);
    const Shape shape{pick(random, 3, 40), pick(random, 3, 70)};
    const auto inputs = [&](std::uint64_t call) {
      Tensors both{contiguous(normal(shape, seed + call)), contiguous(normal({shape[1], shape[0]}, seed + 9)).T()};
      if (seed % 5 == 0) both[1] = both[0];
      return both;
    };
    const auto body = [&](Tensors& in) { return random_program(seed, is_slow ? 2 : 12, in); };
    {
      Tensors in = inputs(0);
      transform::Tracer tracer;
      body(in);
      for (const ir::Equation& equation : tracer.take().traced.function.equations)
        primitives.insert(equation.primitive.index());
    }
    // The second call prepares its launches, and the third uses them.
    const auto fast = compile(body);
    for (std::uint64_t call = 0; call < 3; ++call) {
      Tensors plain = inputs(call);
      Tensors replayed = inputs(call);
      std::ranges::copy(body(plain), std::back_inserter(plain));
      std::ranges::copy(fast(replayed), std::back_inserter(replayed));
      for (std::size_t i = 0; i < plain.size(); ++i)
        ASSERT_TRUE(same_bits(plain[i], replayed[i])) << "seed " << seed << ", call " << call << ", tensor " << i;
    }
  }
  // None has ir::Select. A CPU function gets zeros, and so never ir::Empty.
  EXPECT_EQ(primitives.size(), std::variant_size_v<ir::Primitive> - (is_cpu ? 2 : 1));
}

}  // namespace
}  // namespace test
