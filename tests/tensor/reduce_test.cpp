#include <algorithm>
#include <numeric>

#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;
using Values = std::vector<double>;

// fold(the elements of each result, in row-major order), with the reduced axes kept.
Array reduced(const Array& x, const std::vector<int>& axes, DType dtype,
              const std::function<double(const Values&)>& fold) {
  Shape kept = x.shape;
  Shape folded = x.shape;
  std::ranges::fill(folded, 1);
  for (const int axis : axes) std::swap(kept[axis], folded[axis]);
  return Array::generate(kept, dtype, [&](const Shape& outer) {
    return fold(Array::generate(folded, dtype, [&](Shape i) {
                  for (std::size_t axis = 0; axis < i.size(); ++axis) i[axis] += outer[axis];
                  return x.at(i);
                }).values);
  });
}

double total(const Values& v) { return std::accumulate(v.begin(), v.end(), 0.0); }
double first_largest(const Values& v) { return static_cast<double>(std::ranges::max_element(v) - v.begin()); }
double first_smallest(const Values& v) { return static_cast<double>(std::ranges::min_element(v) - v.begin()); }

struct Case {
  Shape shape;
  std::vector<int> axes;
};

TEST(Reduce, ShapesStraddleEveryLaneSplitAndWindow) {
  std::vector<Case> cases{{{}, {}},
                          {{300, 3}, {1}},
                          {{5000, 3}, {0}},
                          {{3, 20001}, {1}},
                          {{3, 20001}, {0}},
                          {{257, 129}, {0}},
                          {{257, 129}, {1}},
                          {{64, 1024}, {0}},
                          {{64, 1024}, {1}},
                          {{9000, 36}, {0}},
                          {{7, 1}, {1}},
                          {{33, 65}, {0, 1}},
                          {{9, 130, 11}, {1}},
                          {{40, 6, 52}, {0, 2}},
                          {{2, 3, 2, 3, 2, 3, 2, 3}, {1, 3, 4, 7}}};
  for (const std::int64_t edge : {2, 4, 32, 1024, 4096, 16384, 65536, 300000}) {
    for (std::int64_t n = edge - 1; n <= edge + 1; ++n) cases.push_back({n, {0}});
  }
  Random random(10);
  for (const auto& [shape, axes] : cases) {
    Array x = Array::random(shape, float32, random);
    x.values[pick(random, 0, std::ssize(x.values) - 1)] = 3;  // One clear winner. The smallest has many ties.
    for (const Tensor& t : {x.tensor(), x.scrambled(random)}) {
      SCOPED_TRACE(to_string(shape));
      EXPECT_TRUE(matches(sum(t, axes, {.keepdims = true}), reduced(x, axes, float32, total)));
      EXPECT_TRUE(matches(argmax(t, axes, {.keepdims = true}), reduced(x, axes, int32, first_largest)));
      EXPECT_TRUE(matches(argmin(t, axes, {.keepdims = true}), reduced(x, axes, int32, first_smallest)));
    }
  }
}

TEST(Reduce, EachFunctionOnEachDType) {
  Random random(11);
  const ReduceOptions keep{.keepdims = true};
  for (const DType dtype : all_dtypes) {
    const Array x = Array::random({37, 5}, dtype, random);
    const Tensor t = x.tensor();
    const DType wide = dtype == bool_ ? int32 : is_floating(dtype) ? dtype : dtype == int32 ? int64 : uint64;
    const DType real = dtype == float16 ? float16 : float32;
    for (const int axis : {0, 1}) {
      SCOPED_TRACE(std::string(name(dtype)) + " along " + std::to_string(axis));
      const auto expect = [&](DType result, const std::function<double(const Values&)>& fold) {
        return reduced(x, {axis}, result, fold);
      };
      const auto n = static_cast<double>(x.shape[axis]);
      const auto squares = [&](const Values& v) {
        return std::accumulate(v.begin(), v.end(), 0.0,
                               [&](double s, double e) { return s + std::pow(e - total(v) / n, 2); });
      };
      const auto zeros_in = [](const Values& v) { return static_cast<double>(std::ranges::count(v, 0.0)); };
      const auto product = [&](const Values& v) {
        return std::accumulate(v.begin(), v.end(), 1.0,
                               [&](double p, double e) { return is_floating(dtype) ? p * e : stored(p * e, dtype); });
      };
      EXPECT_TRUE(matches(sum(t, axis, keep), expect(wide, [&](const Values& v) { return stored(total(v), wide); })));
      EXPECT_TRUE(matches(prod(t, axis, {true, dtype}), expect(dtype, product), is_floating(dtype) ? 20 : 0));
      EXPECT_TRUE(matches(min(t, axis, keep), expect(dtype, [](const Values& v) { return std::ranges::min(v); })));
      EXPECT_TRUE(matches(max(t, axis, keep), expect(dtype, [](const Values& v) { return std::ranges::max(v); })));
      EXPECT_TRUE(matches(argmin(t, axis, keep), expect(int32, first_smallest)));
      EXPECT_TRUE(matches(argmax(t, axis, keep), expect(int32, first_largest)));
      EXPECT_TRUE(matches(mean(t, axis, keep), expect(real, [&](const Values& v) { return total(v) / n; }), 1));
      EXPECT_TRUE(matches(var(t, axis, {true}), expect(real, [&](const Values& v) { return squares(v) / n; }), 8));
      EXPECT_TRUE(matches(wgx::std(t, axis, {true, 1}),
                          expect(real, [&](const Values& v) { return std::sqrt(squares(v) / (n - 1)); }), 8));
      EXPECT_TRUE(
          matches(count_nonzero(t, axis, keep), expect(int32, [&](const Values& v) { return n - zeros_in(v); })));
      EXPECT_TRUE(matches(any(t, axis, keep), expect(bool_, [&](const Values& v) { return zeros_in(v) < n; })));
      EXPECT_TRUE(matches(all(t, axis, keep), expect(bool_, [&](const Values& v) { return zeros_in(v) == 0; })));
    }
  }
}

TEST(Reduce, SpecialValues) {
  Tensor x = slice_update(zeros({50000, 2}), {Slice{40001, {}, 5000}, 1}, -nan);
  EXPECT_TRUE(holds(min(x, 0), {0, nan}));
  EXPECT_TRUE(holds(max(x), {nan}));
  EXPECT_TRUE(holds(argmin(x, 0), {0, 40001}));
  EXPECT_TRUE(holds(argmax(x), {80003}));
  EXPECT_TRUE(holds(argmax(asarray({-0.0, 0.0})), {0}));
  EXPECT_TRUE(holds(argmax(full(9000, -inf)), {0}));
  EXPECT_TRUE(holds(argmax(full(9000, INT32_MIN)), {0}));
  EXPECT_TRUE(holds(argmin(full(9, UINT32_MAX, {uint32})), {0}));
  EXPECT_TRUE(holds(max(asarray({-inf, -0.0})), {-0.0}));
  EXPECT_TRUE(holds(sum(asarray({inf, 1.0, -inf})), {nan}));
  EXPECT_TRUE(holds(sum(asarray({INT32_MAX, 1})), {0x1p31}));
  EXPECT_TRUE(holds(sum(asarray({INT32_MAX, 1}), {}, {.dtype = int32}), {INT32_MIN}));
  EXPECT_TRUE(holds(max(asarray({16777216, 16777217})), {16777217}));
}

TEST(Reduce, OfNothing) {
  const Tensor none = zeros({0, 2});
  EXPECT_TRUE(holds(sum(none, 0), {0, 0}));
  EXPECT_TRUE(holds(prod(none), {1}));
  EXPECT_TRUE(holds(mean(none), {nan}));
  EXPECT_TRUE(holds(var(none), {nan}));
  EXPECT_TRUE(holds(any(none), {0}));
  EXPECT_TRUE(holds(all(none), {1}));
  EXPECT_TRUE(matches(argmax(none, 1), {0, int32, {}}));
  EXPECT_RAISES(ShapeError, "[max] has no result for no elements", max(none, 0));
  EXPECT_RAISES(ShapeError, "[argmin]", argmin(none));
  EXPECT_RAISES(ShapeError, "[sum] axis 2 is out of range", sum(none, 2));
  EXPECT_TRUE(matches(sum(arange(3) > 0, Axes::none()), {3, int32, {0, 1, 1}}));
}

TEST(Reduce, LongSumsStayAccurateAndRepeat) {
  const std::int64_t n = 1 << 21;
  EXPECT_NEAR(sum(full(n, 0.1)).item<double>(), n * double{0.1F}, 2);
  EXPECT_NEAR(sum(broadcast_to(asarray({0.1, 1.0}), {n, 2}), 0).index({0}).item<double>(), n * double{0.1F}, 2);
  EXPECT_NEAR(var(arange(1000) % 2 + 1e6).item<double>(), 0.25, 1e-6);
  EXPECT_NEAR(var(arange(1000) % 2 + 1e7).item<double>(), 0.25, 1e-6);  // float32 cannot hold this mean.
  const Tensor x = contiguous(normal(500000, 1));
  const auto first = sum(x).item<float>();
  for (int i = 0; i < 10; ++i) EXPECT_EQ(sum(x).item<float>(), first);
}

TEST(Reduce, Allclose) {
  const Tensor x = asarray({1.0, inf, nan});
  EXPECT_FALSE(allclose(x, x).item<bool>());
  EXPECT_TRUE(allclose(x * 1.000001, x, {.equal_nan = true}).item<bool>());
  EXPECT_FALSE(allclose(x * 1.0001, x, {.equal_nan = true}).item<bool>());
  EXPECT_FALSE(allclose(1e30, asarray({inf})).item<bool>());
  EXPECT_FALSE(allclose(asarray({16777217}), 16777216, {0, 0}).item<bool>());
  EXPECT_TRUE(allclose(asarray({3}, {.dtype = uint8}), 5, {0, 2}).item<bool>());
}

}  // namespace
}  // namespace test
