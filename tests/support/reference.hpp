// Each elementwise function in doubles, written from NumPy's and PyTorch's definitions.
#pragma once

#include <map>
#include <optional>

#include "support/array.hpp"

namespace test {

struct Reference {
  // For arguments of bool, uint8, int32, uint32, float16 and float32: the dtype of the result, as one of
  // "?BiIef" in that order, 'b' for int8, or '-' for an error.
  std::string_view dtypes;
  // How far off a float result may be.
  double ulps;
  std::function<double(double, double, double)> on_floats;
  // Where integers need more than rounding on_floats: it wraps in 64 bits.
  std::function<std::int64_t(std::int64_t, std::int64_t)> on_integers{};

  [[nodiscard]] std::optional<DType> result_dtype(DType arguments) const;
  // Before it is rounded to a float dtype.
  [[nodiscard]] double exact(DType arguments, double a, double b = 0, double c = 0) const;
};

const std::map<std::string, Reference>& references();

}  // namespace test
