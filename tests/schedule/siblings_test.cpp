// Tensors that are computed together.
#include <thread>

#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

using Siblings = OnRoomyDevice;

TEST_F(Siblings, ThoseThatReadOneTensorShareAKernel) {
  const Tensor x = asarray({1, 2, 3, 4, 5});
  const Tensor a = x * x;
  const std::vector all{a, a + 0.5, x > 2, astype(x - 2, uint8), -x};
  EXPECT_EQ(counted([&] { compute(all); }).dispatches, 1);
  EXPECT_TRUE(holds(all[0], {1, 4, 9, 16, 25}));
  EXPECT_TRUE(holds(all[1], {1.5, 4.5, 9.5, 16.5, 25.5}));
  EXPECT_TRUE(holds(all[2], {0, 0, 1, 1, 1}));
  EXPECT_TRUE(holds(all[3], {255, 0, 1, 2, 3}));
  EXPECT_TRUE(holds(all[4], {-1, -2, -3, -4, -5}));
}

TEST_F(Siblings, AnotherThreadMayDropOneDuringTheirKernel) {
  const Tensor x = contiguous(uniform(1 << 20, 1));
  const std::uint64_t before = default_device().counters().live_bytes;
  for (int turn = 0; turn < 10; ++turn) {
    const auto pair = [&] {
      const Tensor shared = sin(cos(tan(x)));
      return std::pair(shared + 1, shared * 2 + 3);
    };
    auto [wanted, unasked] = pair();
    const std::jthread dropping([turn, held = std::move(unasked)]() mutable {
      std::this_thread::sleep_for(std::chrono::microseconds(300 * turn));
      held = Tensor();
    });
    compute(wanted);
  }
  EXPECT_EQ(default_device().counters().live_bytes, before);
}

TEST_F(Siblings, OthersAreComputedApart) {
  const Tensor x = asarray({1.0, 2.0});
  const Tensor twice = x * 2;
  const Tensor product = matmul(x, reshape(arange(4.0), {2, 2})) + x;
  const std::vector all{twice,
                        twice,
                        asarray({3.0, 4.0}) + 1,
                        x.index({Slice{1}}) + 1,
                        product,
                        x + 1,
                        asarray({7}, {.device = "cpu"}) + 1};
  compute(all);
  const std::vector<std::vector<double>> expected{{2, 4}, {2, 4}, {4, 5}, {3}, {5, 9}, {2, 3}, {8}};
  for (std::size_t i = 0; i < all.size(); ++i) EXPECT_TRUE(holds(all[i], expected[i])) << i;
}

TEST_F(Siblings, AResultThatSharesWorkComesWithTheOneThatIsRead) {
  const Tensor x = asarray({0.0, 1.0});
  const auto [first, second] = [&] {
    const Tensor shared = exp2(x + 1);
    return std::pair(shared + 1, shared * 3);
  }();
  const Tensor unrelated = x * 5;
  const Counters counters = counted([&, first = first] { compute(first); });
  EXPECT_EQ(counters.dispatches, 1);
  EXPECT_EQ(counters.peak_bytes, 2 * 8);
  EXPECT_EQ(counted([&, second = second] { compute(second); }).dispatches, 0);
  EXPECT_TRUE(holds(first, {3, 5}));
  EXPECT_TRUE(holds(second, {6, 12}));
}

TEST_F(Siblings, TheArraysOfALoopAreCutTogether) {
  for (const auto& [size, most] : {std::pair(10, 6), {1 << 18, 2}}) {
    Tensor a = contiguous(ones(size, {int32}));
    Tensor b = a;
    Tensor total = a;
    std::array<std::uint32_t, 3> expected{1, 1, 1};
    const Counters counters = counted([&] {
      for (int step = 0; step < 60; ++step) {
        a = a + b * 3;
        b = b - a;
        total = total + (a ^ b);
        expected[0] += expected[1] * 3;
        expected[1] -= expected[0];
        expected[2] += expected[0] ^ expected[1];
      }
      compute(a, b, total);
    });
    EXPECT_LE(counters.dispatches, most);
    EXPECT_EQ(total.index({-1}).item<int>(), static_cast<int>(expected[2]));
  }
}

TEST(SiblingsOfViews, AgreeWithTheReference) {
  Random random(3);
  for (const Shape& shape : {Shape{5000}, Shape{67, 90}, Shape{3, 20, 33}}) {
    const Array a = Array::random(shape, float32, random);
    const Tensor x = a.scrambled(random);
    const Tensor doubled = x + x;
    const Tensor negative = x < 0;
    compute(doubled, negative);
    EXPECT_TRUE(matches(doubled, Array::generate(shape, float32, [&](const Shape& i) { return 2 * a.at(i); })));
    EXPECT_TRUE(matches(negative, Array::generate(shape, bool_, [&](const Shape& i) { return a.at(i) < 0; })));
  }
}

}  // namespace
}  // namespace test
