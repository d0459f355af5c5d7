// A convolution over two axes, in groups.
#pragma once

#include <array>

#include "backend/expression.hpp"
#include "ir/routines.hpp"

namespace wgx::backend {

// The result is float32, of (image, group, filter, row, column).
struct Convolution {
  // (image, group, channel, row, column), float32 or float16.
  Operand input;
  // (group, filter, channel, row, column), of the same dtype. Without storage, it only gives the shape of a max pool,
  // whose padding is -inf.
  Operand weight;
  ir::Windows windows;

  // The arrays are those of a Work.
  static Convolution of(const ir::Conv& conv, std::span<const Operand> arrays);

  [[nodiscard]] bool takes_max() const { return weight.storage == nullptr; }
  [[nodiscard]] std::int64_t images() const { return input.layout.shape[0]; }
  [[nodiscard]] std::int64_t groups() const { return input.layout.shape[1]; }
  // These two are for each group.
  [[nodiscard]] std::int64_t filters() const { return weight.layout.shape[1]; }
  [[nodiscard]] std::int64_t channels() const { return input.layout.shape[2]; }
  [[nodiscard]] std::int64_t taps(std::size_t axis) const { return weight.layout.shape[3 + axis]; }
  // How many products go into one output.
  [[nodiscard]] std::int64_t depth() const { return channels() * taps(0) * taps(1); }
  [[nodiscard]] Shape result_shape() const {
    return {images(), groups(), filters(), windows[0].outputs, windows[1].outputs};
  }

  // The same, with rows as long as they can be made. The result's elements keep their order.
  [[nodiscard]] Convolution with_long_rows() const;
  // The weights as (group, filter, depth), if strides allow it.
  [[nodiscard]] std::optional<Operand> weight_matrices() const;
  // Input and weight over the result's axes and then those of depth. The input's padding is included.
  [[nodiscard]] std::array<Operand, 2> spread() const;
  // A block of those eight axes, with only the input that it reads.
  [[nodiscard]] Convolution part(const Shape& start, const Shape& shape) const;
};

}  // namespace wgx::backend
