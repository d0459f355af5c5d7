#pragma once

#include <cstring>

#include "support/array.hpp"

namespace test {

inline testing::AssertionResult same_bits(const Tensor& a, const Tensor& b) {
  if (a.shape() != b.shape() || a.dtype() != b.dtype() || a.device() != b.device())
    return testing::AssertionFailure() << a.dtype() << a.shape() << " and " << b.dtype() << b.shape() << " differ";
  // A double holds every value of every dtype, with the sign of a zero.
  const std::vector<double> first = a.to_vector<double>();
  const std::vector<double> second = b.to_vector<double>();
  if (first.empty() || std::memcmp(first.data(), second.data(), first.size() * sizeof(double)) == 0)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << a << "\ndiffers from\n" << b;
}

}  // namespace test
