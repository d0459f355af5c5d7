#include "wgx/count.hpp"

#include <algorithm>
#include <cmath>

#include "core/even_edges.hpp"
#include "core/numbers.hpp"
#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/make.hpp"
#include "wgx/take.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

using ir::Op;
using ir::Reduction;

// In the input's lane. It leaves a pending input pending, for the kernel that counts.
Tensor extreme(Reduction reduction, const Tensor& x) {
  return wrap(prim::reduce(reduction, node_of(x, "histogram"), axis_set({}, x.ndim(), "histogram"), true));
}

// Counts float32 or uint32 values between dense edges of that dtype.
Tensor counted(const Tensor& x, const Tensor& edges) {
  const std::int64_t bins = edges.size() - 1;
  if (x.size() == 0) return zeros(bins, {int32, x.device()});
  return wrap(bind_one(ir::Count{bins}, {node_of(x, "histogram"), node_of(edges, "histogram")}));
}

template <class T, class Edge>
Tensor uploaded(std::int64_t count, const Device& device, Edge edge) {
  std::vector<T> values(count);
  for (std::int64_t i = 0; i < count; ++i) values[i] = edge(i);
  return asarray(values, {.device = device});
}

Histogram floats_in_range(const Tensor& x, const EvenEdges& even, std::int64_t bins) {
  const bool halves = x.dtype() == float16;
  const auto rounded = [&](std::int64_t i) {
    return halves ? static_cast<float>(Half(even.at(i))) : static_cast<float>(even.at(i));
  };
  if (!std::isfinite(rounded(0)) || !std::isfinite(rounded(bins))) {
    fail<ArgumentError>("histogram", "the range ({}, {}) does not fit in {}", even.at(0), even.at(bins), x.dtype());
  }
  const Tensor edges = uploaded<float>(bins + 1, x.device(), rounded);
  return {counted(astype(x, float32), edges), astype(edges, x.dtype())};
}

// Integers are counted between the first integers of the bins, so that they never pass through a float.
Histogram integers_in_range(const Tensor& x, const EvenEdges& even, std::int64_t bins) {
  const Tensor edges =
      uploaded<float>(bins + 1, x.device(), [&](std::int64_t i) { return static_cast<float>(even.at(i)); });
  const std::uint32_t bias = x.dtype() == int32 ? 0x80000000U : 0;
  const auto first_in = [&](std::int64_t bin) { return std::ceil(even.at(bin)) + bias; };
  const double last =
      std::min<double>(std::floor(even.at(bins)) + bias, itemsize(x.dtype()) == 1 ? UINT8_MAX : UINT32_MAX);
  std::int64_t used = bins;
  while (used > 0 && first_in(used - 1) > last) --used;
  if (used == 0 || last < 0) return {zeros(bins, {int32, x.device()}), edges};
  const Tensor firsts = uploaded<std::uint32_t>(
      used + 1, x.device(), [&](std::int64_t i) { return saturate<std::uint32_t>(i == used ? last : first_in(i)); });
  const Tensor counts = counted(astype(x, uint32) + bias, firsts);
  return {used == bins ? counts : pad(counts, {{0, bins - used}}), edges};
}

// NumPy works these edges out in the input's dtype, and so do we, step by step.
Histogram floats_in_own_range(const Tensor& x, std::int64_t bins) {
  constexpr std::int64_t most_in_float16 = 2048;
  const DType dtype = bins <= most_in_float16 ? x.dtype() : float32;
  const double infinity = HUGE_VAL;
  const Tensor least = astype(extreme(Reduction::min, where(isfinite(x), x, infinity)), dtype);
  const Tensor most = astype(extreme(Reduction::max, where(isfinite(x), x, -infinity)), dtype);
  const Tensor low = where(least > most, 0, where(least == most, least - 0.5, least));
  const Tensor high = where(least > most, 1, where(least == most, most + 0.5, most));
  compute(low, high);

  // A range too wide for the dtype is worked out at half its size, and one whose step could be subnormal much larger.
  const Tensor scale = astype(where(isinf(high - low), 0.5, where(maximum(-low, high) < 0x1p-60, 0x1p60, 1.0)), dtype);
  const Tensor step = apply_to(Op::divide_exactly, "histogram", high * scale - low * scale, bins);
  const Tensor i = arange(0, bins + 1, 1, {int32, x.device()});
  const Tensor inner = clip((astype(i, dtype) * step + low * scale) / scale, low, high);
  const Tensor edges =
      contiguous(astype(astype(where(i == 0, low, where(i == bins, high, inner)), x.dtype()), float32));
  return {counted(astype(x, float32), edges), astype(edges, x.dtype())};
}

Histogram integers_in_own_range(const Tensor& x, std::int64_t bins) {
  const Tensor low = extreme(Reduction::min, x);
  const MakeOptions like{low.dtype(), x.device()};
  const auto each = [&](const Tensor& value) { return broadcast(node_of(value, "histogram"), {bins + 1}); };
  const std::array nodes{each(arange(0, bins + 1, 1, like)), each(asarray(bins, like)), each(low),
                         each(extreme(Reduction::max, x))};
  const std::vector<schedule::Input> arguments(nodes.begin(), nodes.end());
  return {counted(astype(x, uint32) - astype(low, uint32), wrap(prim::apply(Op::edge_ceiling, uint32, arguments))),
          wrap(prim::apply(Op::edge_value, float32, arguments))};
}

}  // namespace

Histogram histogram(const Tensor& x, const HistogramOptions& options) {
  refuse_inside_map("histogram");
  const bool floats = is_floating(node_of(x, "histogram")->dtype);
  const std::int64_t bins = options.bins;
  if (bins < 1) fail<ArgumentError>("histogram", "bins is {}, and must be at least 1", bins);
  if (bins > max_bins) fail<LimitError>("histogram", "{} bins are over the limit of {}", bins, max_bins);
  if (!options.range.bounds && x.size() > 0)
    return floats ? floats_in_own_range(x, bins) : integers_in_own_range(x, bins);

  const auto [low, high] = options.range.bounds.value_or(std::pair(0, 1));
  if (!std::isfinite(high - low)) fail<ArgumentError>("histogram", "the range ({}, {}) is not finite", low, high);
  if (low > high) fail<ArgumentError>("histogram", "the range ({}, {}) ends before it starts", low, high);
  const EvenEdges even(low, high, bins);
  return floats ? floats_in_range(x, even, bins) : integers_in_range(x, even, bins);
}

Tensor bincount(const Tensor& x, const BincountOptions& options) {
  refuse_inside_map("bincount");
  const schedule::Node& node = *node_of(x, "bincount");
  if (node.shape.size() != 1) fail<ShapeError>("bincount", "takes a 1-d tensor, and was given shape {}", node.shape);
  if (is_floating(node.dtype) && x.size() > 0)
    fail<DTypeError>("bincount", "takes integers, and was given {}; cast with astype", node.dtype);
  if (options.minlength < 0)
    fail<ArgumentError>("bincount", "minlength is {}, and cannot be negative", options.minlength);
  if (options.weights) {
    const schedule::Node& weights = *node_of(*options.weights, "bincount");
    require_same_device(node, weights, "bincount");
    if (weights.shape != node.shape)
      fail<ShapeError>("bincount", "there are weights of shape {} for values of shape {}", weights.shape, node.shape);
  }

  // Without its sign, a negative value is the highest, so one look finds both.
  const Tensor values = astype(x, uint32);
  const std::int64_t highest = x.size() == 0 ? -1 : extreme(Reduction::max, values).item<std::int64_t>();
  if (node.dtype == int32 && highest > INT32_MAX)
    fail<ArgumentError>("bincount", "cannot count the negative value {}", static_cast<std::int32_t>(highest));
  const std::int64_t bins = std::max(highest + 1, options.minlength);
  check_shape({bins}, "bincount");
  if (x.size() == 0) return zeros(bins, {options.weights ? float32 : int32, x.device()});
  if (options.weights)
    return scatter_add(zeros(bins, {float32, x.device()}), values, astype(*options.weights, float32));
  return wrap(bind_one(ir::Count{bins}, {node_of(values, "bincount")}));
}

}  // namespace wgx
