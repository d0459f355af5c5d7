#include "core/copy.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace wgx {
namespace {

// The sizes give one thread, the smallest pieces, and larger ones, each with a short last piece.
TEST(ParallelCopy, MovesEveryByteAndNoOther) {
  constexpr std::size_t margin = 64;
  constexpr std::uint8_t untouched = 0xA5;
  for (const std::size_t bytes : {0, 1, 512 << 10, (512 << 10) + 1, (8 << 20) - 3, (17 << 20) + 255}) {
    std::vector<std::uint8_t> source(bytes);
    std::ranges::generate(source, [random = std::minstd_rand(1)]() mutable { return random() % 251; });
    for (const std::size_t offset : {0, 5}) {
      std::vector<std::uint8_t> expected(bytes + margin, untouched);
      std::ranges::copy(source, expected.data() + offset);
      for (const Caches caches : {Caches::use, Caches::bypass}) {
        std::vector<std::uint8_t> copy(bytes + margin, untouched);
        parallel_copy(copy.data() + offset, source.data(), bytes, caches);
        EXPECT_TRUE(copy == expected) << bytes << " bytes at " << offset;
      }
    }
  }
}

}  // namespace
}  // namespace wgx
