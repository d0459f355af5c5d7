#include <gtest/gtest.h>

#include <random>
#include <wgx/detail/wide_integer.hpp>

#ifdef __SIZEOF_INT128__
namespace {

using wgx::detail::WideInteger;

WideInteger wide(__int128_t x) {
  return (WideInteger(static_cast<std::int64_t>(x >> 64)) << 64) | static_cast<std::uint64_t>(x);
}

TEST(WideInteger, AgreesWithTheCompilers) {
  std::mt19937_64 random(1);
  const auto draw = [&] {
    return static_cast<__int128_t>(__uint128_t{random()} << 64U | random()) >> (2 + random() % 126);
  };
  for (int i = 0; i < 5000; ++i) {
    const __int128_t a = draw();
    const __int128_t b = draw();
    const int count = i % 128;
    ASSERT_TRUE(wide(a) + wide(b) == wide(a + b) && wide(a) - wide(b) == wide(a - b)) << i;
    ASSERT_TRUE(wide(a) * wide(b) == wide(static_cast<__uint128_t>(a) * static_cast<__uint128_t>(b))) << i;
    ASSERT_TRUE(b == 0 || (wide(a) / wide(b) == wide(a / b) && wide(a) % wide(b) == wide(a % b))) << i;
    ASSERT_TRUE((wide(a) >> count) == wide(a >> count) && (wide(a) << count) == wide(a << count)) << i;
    ASSERT_EQ(wide(a) < wide(b), a < b) << i;
    ASSERT_EQ(static_cast<double>(wide(a)), static_cast<double>(a)) << i;
    const double real = static_cast<double>(a) / 3;
    ASSERT_TRUE(WideInteger(real) == wide(static_cast<__int128_t>(real))) << i;
  }
}

}  // namespace
#endif
