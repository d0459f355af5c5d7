// Pools: convolutions of a kind, or reductions where the window is large.
#include <cmath>

#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "tensor/sliding.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/make.hpp"
#include "wgx/nets.hpp"
#include "wgx/reduce.hpp"

namespace wgx {
namespace {

using Pair = std::array<std::int64_t, 2>;

// A view with two more axes, along which each window lies.
Tensor windows_of(const Tensor& x, Pair taps, const ir::Windows& windows, double padding) {
  std::vector<PadWidth> widths(x.ndim() - 2, {0, 0});
  for (const ir::Window& window : windows) widths.emplace_back(window.before, window.before);
  const Tensor padded =
      windows[0].before + windows[1].before == 0 ? x : pad(x, widths, {.constant_values = cast_to(x.dtype(), padding)});
  compute(padded);
  return wrap(prim::view(node_of(padded, "pool"), [&](Layout layout) {
    for (std::size_t i = 0, axis = layout.rank() - 2; i < 2; ++i, ++axis) {
      layout.add_axis(taps[i], layout.strides[axis]);
      layout.slice(axis, 0, windows[i].outputs, windows[i].stride);
    }
    return layout;
  }));
}

Tensor pooled(bool takes_max, const Tensor& x, const PerAxis& kernel_size, const PoolOptions& options) {
  const std::string_view function = takes_max ? "max_pool2d" : "avg_pool2d";
  refuse_inside_map(function);
  const schedule::Node& node = *node_of(x, function);
  Sliding sliding(function, node.shape, 2);
  const Pair taps = sliding.both(kernel_size, "kernel_size");
  const Pair padding = sliding.both(options.padding, "padding", 0);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (padding[axis] > taps[axis] / 2)
      fail<ArgumentError>(function, "a padding of {} is over half the kernel's size, {}", padding[axis], taps[axis]);
  }
  sliding.set_windows(taps, options.stride.value_or(kernel_size), {padding[0], padding[1]}, 1);
  require_real(node.dtype, function);
  const DType dtype = takes_max ? node.dtype : float_dtype(node.dtype);
  const Shape shape = sliding.result_shape(sliding.channels());
  if (x.size() == 0) return zeros(shape, {dtype, x.device()});

  constexpr std::int64_t most_for_one_thread = 64;
  const std::int64_t area = taps[0] * taps[1];
  if (lane_of(dtype) != Lane::f32 || (area > most_for_one_thread && area <= max_elements / element_count(shape))) {
    check_shape({element_count(shape), area}, function);
    const Tensor windows = windows_of(x, taps, sliding.windows(), !takes_max || dtype == bool_ ? 0 : -HUGE_VAL);
    return takes_max ? max(windows, {-2, -1}) : mean(windows, {-2, -1}, {.dtype = dtype});
  }
  const NodePtr input = as_dtype(node_of(x, function), dtype);
  if (takes_max) return astype(sliding.max_pool(input, taps), dtype);
  const NodePtr one = prim::dense(prim::fill(node.backend, dtype, {}, 1));
  return astype(sliding.convolve(input, broadcast(one, {sliding.channels(), 1, 1, taps[0], taps[1]})) / area, dtype);
}

}  // namespace

Tensor max_pool2d(const Tensor& x, const PerAxis& kernel_size, const PoolOptions& options) {
  return pooled(true, x, kernel_size, options);
}

Tensor avg_pool2d(const Tensor& x, const PerAxis& kernel_size, const PoolOptions& options) {
  return pooled(false, x, kernel_size, options);
}

}  // namespace wgx
