// The reference that results are compared with: dense arrays of doubles, and plain loops over them.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>
#include <wgx/wgx.hpp>

namespace test {

using wgx::DType;
using wgx::Shape;
using wgx::Tensor;
using Random = std::mt19937_64;

inline constexpr std::array all_dtypes{wgx::bool_, wgx::uint8, wgx::int32, wgx::uint32, wgx::float16, wgx::float32};
inline constexpr double inf = HUGE_VAL;
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

struct Array {
  Shape shape;
  DType dtype = wgx::float32;
  std::vector<double> values;

  // value(coordinates) for each element.
  static Array generate(const Shape& shape, DType dtype, const std::function<double(const Shape&)>& value);
  // Small numbers that the dtype holds: integers, or multiples of 1/8, whose sums are exact.
  static Array random(const Shape& shape, DType dtype, Random& random);

  // Broadcasts: extra leading coordinates, and those along an axis of size 1, are ignored.
  [[nodiscard]] double at(const Shape& coordinates) const;
  [[nodiscard]] Tensor tensor() const;
  // change(line) for each line along an axis. It gives the result's line, which may have another length.
  [[nodiscard]] Array along(int axis, DType to,
                            const std::function<std::vector<double>(std::vector<double>)>& change) const;
  [[nodiscard]] Array flat() const { return {std::ssize(values), dtype, values}; }
  // The same values as a view with random strides, order of axes and offset.
  [[nodiscard]] Tensor scrambled(Random& random) const;
};

std::int64_t pick(Random& random, std::int64_t low, std::int64_t high);

// What storing an exact result in that dtype gives: floats round, integers wrap.
double stored(double value, DType dtype);
// What astype gives.
double cast(double value, DType from, DType to);
// The distance between neighbouring floats of that dtype near `value`.
double ulp(double value, DType dtype);

// Shape, dtype and values. NaN matches NaN. With no tolerance the results must be equal.
testing::AssertionResult matches(const Tensor& actual, const Array& expected, double ulps = 0, double absolute = 0);
// For a 0-d or 1-d result, whose signs of zero must match too.
testing::AssertionResult holds(const Tensor& actual, const std::vector<double>& values);

// Whether `work` raises E with `words` in its message.
template <class E>
testing::AssertionResult raises(std::string_view words, const std::function<void()>& work) {
  try {
    work();
  } catch (const E& error) {
    if (std::string_view(error.what()).find(words) != std::string_view::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was raised";
}

// What the default device did during `work`. Its peak_bytes is on top of what was live before.
wgx::Counters counted(const std::function<void()>& work);

// A device like the default one, but whose bindings hold any tensor of a test, so that dispatches can be counted.
class OnRoomyDevice : public testing::Test {
 protected:
  void SetUp() override { wgx::set_default_device(wgx::Device(wgx::DeviceOptions{.max_binding_bytes = 1U << 27U})); }
  void TearDown() override { wgx::set_default_device(before_); }

 private:
  wgx::Device before_ = wgx::default_device();
};

}  // namespace test

#define EXPECT_RAISES(Error, words, ...) \
  EXPECT_TRUE(test::raises<wgx::Error>(words, [&] { static_cast<void>(__VA_ARGS__); }))
