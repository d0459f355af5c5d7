// Calls that make no sense raise, and leave the device working.
#include <wgx/webgpu.hpp>

#include "support/shaders.hpp"

namespace test {
namespace {

using namespace wgx;
using Calls = std::vector<std::function<void()>>;

void expect_each_raises(const Calls& calls) {
  for (std::size_t i = 0; i < calls.size(); ++i) EXPECT_TRUE(raises<Error>("", calls[i])) << "call " << i;
  EXPECT_TRUE(holds(ones(2) + 1, {2, 2}));
}

TEST(Misuse, TensorsWithNoValue) {
  Tensor none;
  const Tensor x = ones({1, 1, 2});
  expect_each_raises({[&] { none + x; },
                      [&] { none += 1; },
                      [&] { sum(none); },
                      [&] { matmul(x, none); },
                      [&] { concat({x, none}); },
                      [&] { conv1d(x, x, {.bias = none}); },
                      [&] { layer_norm(x, {.weight = none}); },
                      [&] { take(x, none); },
                      [&] { bincount(arange(2), {.weights = none}); },
                      [&] { masked_fill(x, x, none); },
                      [&] { sort(none); },
                      [&] { to_string(none); },
                      [&] { save("none.npy", none); },
                      [&] { eval("x", {{"x", none}}); },
                      [&] { run("abs", {{"data", none}}); },
                      [&] { static_cast<void>(pipe(none).run()); },
                      [&] { run([&](const Tensor&) { return none; }, {{"data", 1}}); },
                      [&] { map(x, [&](auto) { return none; }); },
                      [&] { webgpu_buffer(none); },
                      [&] { to_vector_async<float>(none).get(); },
                      [&] { compute(x, none); }});
}

TEST(Misuse, NullsAndEmptyThings) {
  constexpr const char* null = nullptr;
  expect_each_raises(
      {[] { run(null, {}); }, [] { define("f", {"x"}, TensorFunction()); }, [] { profile({}); },
       [] { static_cast<void>(Results().tensor()); }, [] { stack({}); }, [] { define("", "x"); },
       [] { wrap_buffer(nullptr, float32, 1, default_device()); }, [] { static_cast<void>(Shape().back()); },
       [] { map(std::vector<Tensor>(), "x"); }, [] { static_cast<void>(pipe().run()); },
       [] { run(Operation({"x"}, TensorFunction([](const auto&) { return std::vector<Tensor>(); })), {{"x", 1}}); }});
}

TEST(Misuse, ExtremeNumbers) {
  const Tensor x = ones({1, 1, 4, 4});
  for (const std::int64_t n : {INT64_MIN, INT64_MAX}) {
    expect_each_raises({[&] { zeros({n, n}); }, [&] { reshape(x, {n, 2, -1}); }, [&] { pad(x, n); },
                        [&] { topk(x, n); }, [&] { sum(x, n); }, [&] { eye(n); }, [&] { linspace(0, 1, n); },
                        [&] { histogram(x, {.bins = n}); }, [&] { conv2d(x, x, {.padding = n}); },
                        [&] { conv2d(x, x, {.dilation = n}); }, [&] { max_pool2d(x, n); },
                        [&] { static_cast<void>(x.index({n})); }, [&] { bincount(arange(2), {.minlength = n}); },
                        [&] { run("fill", {{"value", 1}}, {.shape = {n, n}}); }});
    EXPECT_EQ(sum(roll(x, n, -1)).item<float>(), 16);
    EXPECT_EQ(x.index({ellipsis, Slice{{}, {}, n}}).size(), 4);
  }
}

TEST(Misuse, NumbersThatAreNoEnum) {
  // NOLINTBEGIN(*EnumCastOutOfRange)
  const auto dtype = static_cast<DType>(99);
  expect_each_raises({[&] { compute(zeros(2, {dtype})); }, [&] { compute(astype(ones(2), dtype)); },
                      [&] { name(dtype); }, [&] { asarray({1, 2}, MakeOptions{dtype}); },
                      [&] { compute(arange(3, {dtype})); }, [] { pad(ones(2), 1, {static_cast<PadMode>(9)}); },
                      [] { static_cast<void>(FrameFormat{.pixels = static_cast<PixelFormat>(99)}.bytes()); }});
  // NOLINTEND(*EnumCastOutOfRange)
}

TEST(Misuse, CallbacksThatThrow) {
  const auto fail = [](auto...) -> void { throw Error("mine"); };
  set_log_callback(fail);
  EXPECT_RAISES(Error, "mine", compute(ones(2, {.device = Device(DeviceOptions{})}) * 2));
  set_log_callback({});
  expect_each_raises(
      {[&] { run_batch("abs", std::vector<Floats>(20, Floats(9)), {.progress = fail}); }, [&] { profile(fail); }});
}

}  // namespace
}  // namespace test
