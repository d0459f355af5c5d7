// What the workloads share: their random inputs, and the check of a result.
#pragma once

#include <cmath>

#include "workloads.hpp"

namespace bench {

using wgx::Shape;
using wgx::Tensor;
using Floats = std::vector<float>;

// How an input lies in memory.
enum class Form : std::uint8_t { dense, transposed, offset };

// From -1 to 1.
inline Tensor input(const Shape& shape, Form form = Form::dense, std::uint64_t seed = 1,
                    wgx::DType dtype = wgx::float32) {
  const auto random = [&](const Shape& stored) {
    return wgx::contiguous(wgx::astype(wgx::uniform(stored, seed) * 2 - 1, dtype));
  };
  if (form == Form::transposed) return random({shape[1], shape[0]}).T();
  return form == Form::offset ? random(shape[0] + 1).index({wgx::Slice{1}}) : random(shape);
}

// Looks at the first and last results, and at about 2000 between them.
inline bool agrees(const Tensor& result, double tolerance, const std::function<double(std::int64_t)>& expected) {
  const Floats values = wgx::astype(result, wgx::float32).to_vector<float>();
  const auto count = std::ssize(values);
  const auto good = [&](std::int64_t i) { return std::abs(values[i] - expected(i)) <= tolerance; };
  for (std::int64_t i = 0; i < count; i += (count / 2000) | 1) {
    if (!good(i)) return false;
  }
  return good(count - 1);
}

}  // namespace bench
