#include "core/layout.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace wgx {
namespace {

std::vector<std::int64_t> positions(const Layout& layout) {
  std::vector<std::int64_t> list{layout.offset};
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    std::vector<std::int64_t> longer;
    for (const std::int64_t start : list) {
      for (std::int64_t i = 0; i < layout.shape[axis]; ++i) longer.push_back(start + i * layout.strides[axis]);
    }
    list = longer;
  }
  return list;
}

TEST(Layout, ComposeIsRightWheneverItGivesAnAnswer) {
  std::mt19937 random(1);
  const auto pick = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
  int answers = 0;
  for (int trial = 0; trial < 50000; ++trial) {
    Layout base{.offset = 500};
    Layout view{.offset = pick(0, 20)};
    for (int axes = pick(0, 3); axes > 0; --axes) base.add_axis(pick(1, 5), pick(-6, 12));
    for (int axes = pick(0, 3); axes > 0; --axes) view.add_axis(pick(1, 4), pick(-5, 10));
    if (view.lowest() < 0 || view.highest() >= base.count()) continue;
    const std::optional<Layout> composed = compose(view, base);
    if (!composed) continue;
    ++answers;
    std::vector<std::int64_t> expected = positions(view);
    for (std::int64_t& position : expected) position = positions(base)[position];
    ASSERT_EQ(positions(*composed), expected);
  }
  EXPECT_GT(answers, 3000);
}

}  // namespace
}  // namespace wgx
