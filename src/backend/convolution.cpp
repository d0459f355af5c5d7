#include "backend/convolution.hpp"

#include <algorithm>

namespace wgx::backend {

Convolution Convolution::of(const ir::Conv& conv, std::span<const Operand> arrays) {
  if (!conv.pool) return Convolution{arrays[0], arrays[1], conv.windows}.with_long_rows();
  const Shape taps{arrays[0].layout.shape[1], 1, 1, (*conv.pool)[0], (*conv.pool)[1]};
  return Convolution{arrays[0], {.layout = Layout().broadcast(taps)}, conv.windows}.with_long_rows();
}

Convolution Convolution::with_long_rows() const {
  Convolution result = *this;
  const Shape& shape = input.layout.shape;
  const auto is_pointwise = [&](std::size_t axis) {
    return taps(axis) == 1 && windows[axis].stride == 1 && windows[axis].before == 0 &&
           windows[axis].outputs == shape[3 + axis];
  };
  const auto merged = is_pointwise(0) && is_pointwise(1)
                          ? input.layout.reshape({shape[0], shape[1], shape[2], 1, shape[3] * shape[4]})
                          : std::nullopt;
  if (merged) {
    result.input.layout = *merged;
    result.windows = {ir::Window{}, ir::Window{.outputs = shape[3] * shape[4]}};
  } else if (windows[1].outputs == 1 && taps(1) == 1) {
    result.input.layout = input.layout.select({0, 1, 2, 4, 3});
    result.weight.layout = weight.layout.select({0, 1, 2, 4, 3});
    result.windows = {windows[1], windows[0]};
  }
  return result;
}

std::optional<Operand> Convolution::weight_matrices() const {
  std::optional<Layout> layout = weight.layout.reshape({groups(), filters(), depth()});
  if (!layout) return {};
  return Operand{weight.storage, weight.dtype, *layout};
}

std::array<Operand, 2> Convolution::spread() const {
  const Shape whole{images(),           groups(),   filters(), windows[0].outputs,
                    windows[1].outputs, channels(), taps(0),   taps(1)};
  const Shape& x = input.layout.strides;
  const Shape& w = weight.layout.strides;
  const auto& [down, across] = windows;
  const Shape strides{
      x[0], x[1], 0, x[3] * down.stride, x[4] * across.stride, x[2], x[3] * down.dilation, x[4] * across.dilation};
  return {
      Operand{input.storage, input.dtype, {whole, strides, input.layout.offset}},
      Operand{weight.storage, weight.dtype, {whole, {0, w[0], w[1], 0, 0, w[2], w[3], w[4]}, weight.layout.offset}}};
}

Convolution Convolution::part(const Shape& start, const Shape& shape) const {
  Convolution result = *this;
  const auto cut = [&](Operand& operand, std::size_t own, std::size_t axis) {
    operand.layout.slice(own, start[axis], shape[axis]);
  };
  cut(result.input, 0, 0);
  cut(result.input, 1, 1);
  cut(result.input, 2, 5);
  cut(result.weight, 0, 1);
  cut(result.weight, 1, 2);
  cut(result.weight, 2, 5);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    cut(result.weight, 3 + axis, 6 + axis);
    ir::Window& window = result.windows[axis];
    const std::int64_t first = start[3 + axis] * window.stride + start[6 + axis] * window.dilation - window.before;
    const std::int64_t last = first + (shape[3 + axis] - 1) * window.stride + (shape[6 + axis] - 1) * window.dilation;
    // A block that is all padding keeps one position, which it does not read.
    const std::int64_t highest = input.layout.shape[3 + axis] - 1;
    const std::int64_t from = std::clamp<std::int64_t>(first, 0, highest);
    result.input.layout.slice(3 + axis, from, std::clamp<std::int64_t>(last, 0, highest) - from + 1);
    window.before = from - first;
    window.outputs = shape[3 + axis];
  }
  return result;
}

}  // namespace wgx::backend
