// Masks and tensors of integers in an index. The expected values are NumPy's.
#include "support/array.hpp"

namespace test {
namespace {

using namespace wgx;

Tensor grid() { return reshape(arange(12), {3, 4}); }
Array ints(const Shape& shape, const std::vector<double>& values) { return {shape, int32, values}; }

TEST(IndexByArrays, Reads) {
  const Tensor x = grid();
  EXPECT_TRUE(matches(x.index({x % 5 == 0}), ints(3, {0, 5, 10})));
  EXPECT_TRUE(matches(x.index({asarray({true, false, true}), Slice{1, 3}}), ints({2, 2}, {1, 2, 9, 10})));
  EXPECT_TRUE(matches(x.index({ellipsis, asarray({-1, 0})}), ints({3, 2}, {3, 0, 7, 4, 11, 8})));
  EXPECT_TRUE(matches(x.index({asarray({0, 2}, {2, 1}), asarray({1, 3})}), ints({2, 2}, {1, 3, 9, 11})));
  // Arrays that stand apart put their axes first.
  EXPECT_TRUE(matches(reshape(x, {2, 3, 2}).index({asarray({1}), Slice{}, 0}), ints({1, 3}, {6, 8, 10})));
}

TEST(IndexByArrays, WritesOnlyItsOwnTensor) {
  Tensor x = grid();
  const Tensor before = x;
  x.assign({x > 8}, -1);
  x.assign({asarray({0, 1, 0}), asarray({0, 1, 0})}, asarray({20, 21, 22}));
  EXPECT_TRUE(matches(x, ints({3, 4}, {22, 1, 2, 3, 4, 21, 6, 7, 8, -1, -1, -1})));
  EXPECT_TRUE(matches(slice_update(arange(3), {asarray({-1})}, 7), ints(3, {0, 1, 7})));
  EXPECT_EQ(sum(before).item<int>(), 66);
}

TEST(IndexByArrays, RefusesWhatCannotWorkAndLosesNothing) {
  Tensor x = grid();
  EXPECT_RAISES(IndexError, "mask of shape (2,)", x.index({asarray({true, false})}));
  EXPECT_RAISES(IndexError, "too many", x.index({0, 0, asarray({0})}));
  EXPECT_RAISES(DTypeError, "integers", x.index({asarray({0.5})}));
  EXPECT_RAISES(ArgumentError, "no value", x.index({Tensor()}));
  EXPECT_RAISES(IndexError, "index 3", x.index({asarray({3})}).to_vector<int>());
  EXPECT_RAISES(IndexError, "index 3", x.assign({asarray({3})}, 0));
  EXPECT_EQ(sum(x).item<int>(), 66);
}

}  // namespace
}  // namespace test
