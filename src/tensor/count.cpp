#include "tensor/count.hpp"

#include <algorithm>
#include <cmath>

#include "core/even_edges.hpp"
#include "core/numbers.hpp"
#include "tensor/elementwise.hpp"
#include "tensor/index.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/make.hpp"
#include "wgx/order.hpp"
#include "wgx/take.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

using ir::Reduction;

// In the input's lane. It leaves a pending input pending, for the kernel that counts.
Tensor extreme(Reduction reduction, const Tensor& x) {
  return wrap(prim::reduce(reduction, node_of(x, "histogram"), axis_set({}, x.ndim(), "histogram"), true));
}

// Counts float32, uint32 or float64 values between dense edges of that dtype.
Tensor counted(const Tensor& x, const Tensor& edges) {
  const std::int64_t bins = edges.size() - 1;
  if (x.size() == 0) return zeros(bins, {int32, x.device()});
  if (x.dtype() != float64)
    return wrap(bind_one(ir::Count{bins}, {node_of(x, "histogram"), node_of(edges, "histogram")}));
  const Tensor places = astype(searchsorted(edges, x, {"right"}), uint32) - 1;
  return wrap(bind_one(ir::Count{bins}, {node_of(where(x == edges.index({-1}), bins - 1, places), "histogram")}));
}

template <class T, class Edge>
Tensor uploaded(std::int64_t count, const Device& device, Edge edge) {
  std::vector<T> values(count);
  for (std::int64_t i = 0; i < count; ++i) values[i] = static_cast<T>(edge(i));
  return asarray(values, {.device = device});
}

Histogram floats_in_range(const Tensor& x, const EvenEdges& even, std::int64_t bins) {
  const auto rounded = [&](std::int64_t i) { return cast_to(x.dtype(), even.at(i)).value(); };
  if (!std::isfinite(rounded(0)) || !std::isfinite(rounded(bins))) {
    fail<ArgumentError>("histogram", "the range ({}, {}) does not fit in {}", even.at(0), even.at(bins), x.dtype());
  }
  const Tensor edges = x.dtype() == float64 ? uploaded<double>(bins + 1, x.device(), rounded)
                                            : uploaded<float>(bins + 1, x.device(), rounded);
  return {counted(astype(x, edges.dtype()), edges), astype(edges, x.dtype())};
}

// Integers are counted between the first integers of the bins, so that they never pass through a float.
Histogram integers_in_range(const Tensor& x, const EvenEdges& even, std::int64_t bins) {
  const auto edge = [&](std::int64_t i) { return even.at(i); };
  const Tensor edges =
      Defaults::are_wide() ? uploaded<double>(bins + 1, x.device(), edge) : uploaded<float>(bins + 1, x.device(), edge);
  const std::uint32_t bias = kind_of(x.dtype()) == DTypeKind::signed_ ? 0x80000000U : 0;
  const auto first_in = [&](std::int64_t bin) { return std::ceil(even.at(bin)) + bias; };
  const double last = std::min<double>(std::floor(even.at(bins)) + bias,
                                       highest_of(x.dtype() == bool_ ? uint8 : x.dtype()).value() + bias);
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
  const DType lane = widened(x.dtype());
  const DType dtype = x.dtype() == float16 && bins <= 2048 ? x.dtype() : lane;
  const double infinity = HUGE_VAL;
  const Tensor least = astype(extreme(Reduction::min, where(isfinite(x), x, infinity)), dtype);
  const Tensor most = astype(extreme(Reduction::max, where(isfinite(x), x, -infinity)), dtype);
  const Tensor low = where(least > most, 0, where(least == most, least - 0.5, least));
  const Tensor high = where(least > most, 1, where(least == most, most + 0.5, most));
  compute(low, high);

  // A range too wide for the dtype is worked out at half its size, and one whose step could be subnormal much larger.
  const Tensor scale = astype(where(isinf(high - low), 0.5, where(maximum(-low, high) < 0x1p-60, 0x1p60, 1.0)), dtype);
  // Only a float64 quotient is correctly rounded on every device.
  const Tensor step = astype(astype(high * scale - low * scale, float64) / bins, dtype);
  const Tensor i = arange(0, bins + 1, 1, {int32, x.device()});
  const Tensor inner = clip((astype(i, dtype) * step + low * scale) / scale, low, high);
  const Tensor edges = contiguous(astype(astype(where(i == 0, low, where(i == bins, high, inner)), x.dtype()), lane));
  return {counted(astype(x, lane), edges), astype(edges, x.dtype())};
}

Histogram integers_in_own_range(const Tensor& x, std::int64_t bins) {
  const Tensor least = extreme(Reduction::min, x);
  const Tensor most = extreme(Reduction::max, x);
  const Tensor margin = astype(least == most, float64) * 0.5;
  const Tensor low = least - margin;
  const Tensor high = most + margin;
  const Tensor i = arange(0, bins + 1, 1, {int32, x.device()});
  const Tensor edges = contiguous(where(i == bins, high, i * contiguous((high - low) / bins) + low));
  return {counted(astype(x, uint32) - astype(least, uint32), astype(ceil(edges) - least, uint32)),
          astype(edges, default_float())};
}

Histogram counts_and_edges(const Tensor& x, const HistogramOptions& options) {
  const bool floats = is_floating(x.dtype());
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

// Without its sign, a negative value is the highest, so one look finds both.
Tensor highest_or_negative(const Tensor& x) {
  const std::size_t bytes = itemsize(widened(x.dtype()));
  const Tensor highest = extreme(Reduction::max, astype(x, dtype_of(DTypeKind::unsigned_, bytes)));
  return kind_of(x.dtype()) == DTypeKind::signed_ ? astype(highest, dtype_of(DTypeKind::signed_, bytes)) : highest;
}

// It waits for the device.
std::int64_t bins_needed(const Tensor& x) {
  const Tensor highest = highest_or_negative(x);
  if (highest.dtype() == uint64)
    return static_cast<std::int64_t>(std::min<std::uint64_t>(highest.item<std::uint64_t>(), INT64_MAX - 1)) + 1;
  const auto value = highest.item<std::int64_t>();
  if (value < 0) fail<ArgumentError>("bincount", "cannot count the negative value {}", value);
  return std::min(value, INT64_MAX - 1) + 1;
}

}  // namespace

Histogram even_histogram(const Tensor& x, const HistogramOptions& options) {
  refuse_inside_map("histogram");
  const DType dtype = node_of(x, "histogram")->dtype;
  require_real(dtype, "histogram");
  // As in NumPy, 64-bit integers are compared with the edges as floats.
  const auto [counts, edges] = counts_and_edges(itemsize(dtype) == 8 ? astype(x, float64) : x, options);
  return {astype(counts, default_integer()), edges};
}

Tensor count_below(const Tensor& values, std::int64_t end) {
  if (values.size() == 0 || end == 0) return zeros(end, {default_integer(), values.device()});
  return astype(wrap(bind_one(ir::Count{end}, {node_of(astype(values, uint32), "histogram")})), default_integer());
}

Tensor bincount(const Tensor& x, const BincountOptions& options) {
  refuse_inside_map("bincount");
  const schedule::Node& node = *node_of(x, "bincount");
  if (node.shape.size() != 1) fail<ShapeError>("bincount", "takes a 1-d tensor, and was given shape {}", node.shape);
  if (is_inexact(node.dtype) && x.size() > 0)
    fail<DTypeError>("bincount", "takes integers, and was given {}; cast with astype", node.dtype);
  if (options.minlength < 0)
    fail<ArgumentError>("bincount", "minlength is {}, and cannot be negative", options.minlength);
  if (options.weights) {
    const schedule::Node& weights = *node_of(*options.weights, "bincount");
    require_same_device(node, weights, "bincount");
    require_real(weights.dtype, "bincount");
    if (weights.shape != node.shape)
      fail<ShapeError>("bincount", "there are weights of shape {} for values of shape {}", weights.shape, node.shape);
  }

  const bool is_traced = Recorder::current() != nullptr && x.size() > 0;
  const std::int64_t bins = std::max(is_traced || x.size() == 0 ? 0 : bins_needed(x), options.minlength);
  if (is_traced && bins == 0)
    fail<ArgumentError>("bincount",
                        "its size depends on the values, which have none while a compiled function is traced; give the "
                        "size as minlength");
  check_shape({bins}, "bincount");
  const DType dtype = options.weights ? promote(options.weights->dtype(), default_float()) : default_integer();
  if (x.size() == 0) return zeros(bins, {dtype, x.device()});
  const Tensor check =
      is_traced ? checked_below(highest_or_negative(x), bins, "bincount, whose size under compile is its minlength")
                : Tensor();
  const Tensor values = astype(x, uint32);
  const Tensor totals = options.weights
                            ? scatter_add(zeros(bins, {dtype, x.device()}), values, astype(*options.weights, dtype))
                            : count_below(values, bins);
  // That only passes the check's ticket on.
  return is_traced ? where(check, totals, totals) : totals;
}

}  // namespace wgx
