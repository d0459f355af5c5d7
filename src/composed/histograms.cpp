// Histograms with edges or weights of their own, and digitize.
#include "composed/helpers.hpp"
#include "tensor/count.hpp"
#include "wgx/numerics.hpp"
#include "wgx/statistics.hpp"

namespace wgx {
namespace {

Tensor edges_for(const Tensor& x, const HistogramOptions& options, std::string_view function) {
  require_real(node_of(x, function)->dtype, function);
  if (!options.edges) return even_histogram(options.range.bounds ? flat(x).index({Slice{0, 0}}) : x, options).edges;
  const Tensor& edges = *options.edges;
  require_ndim(edges, 1, 1, function);
  if (edges.size() == 0) fail<ShapeError>(function, "there must be an edge");
  require_all(edges.index({Slice{0, -1}}) <= edges.index({Slice{1}}), function, "the edges must rise");
  return edges;
}

// -1 for an element that is in none.
Tensor bin_of(const Tensor& x, const Tensor& edges) {
  const Tensor last = edges.index({-1});
  const Tensor place = astype(searchsorted(edges, x, {"right"}), int32) - 1;
  return flat(where(x < last, place, where(x == last, asarray(edges.size() - 2, like(place)), -1)));
}

Tensor totals(const Tensor& x, const Tensor& bins, std::int64_t count, const std::optional<Tensor>& weights,
              std::string_view function) {
  if (!weights) return count_below(bins, count);
  if (weights->shape() != x.shape())
    fail<ShapeError>(function, "there are weights of shape {} for values of shape {}", weights->shape(), x.shape());
  return scatter_add(zeros(count + 1, like(*weights)), bins, flat(*weights)).index({Slice{0, count}});
}

Tensor widths(const Tensor& edges) { return astype(diff(edges), promote(edges.dtype(), default_float())); }

}  // namespace

Histogram histogram(const Tensor& x, const HistogramOptions& options) {
  Histogram result;
  if (options.edges || options.weights) {
    result.edges = edges_for(x, options, "histogram");
    result.counts = totals(x, bin_of(x, result.edges), result.edges.size() - 1, options.weights, "histogram");
  } else {
    result = even_histogram(x, options);
  }
  if (options.density) result.counts = result.counts / widths(result.edges) / sum(result.counts);
  return result;
}

Histogram2d histogram2d(const Tensor& x, const Tensor& y, const HistogramOptions& x_options,
                        const HistogramOptions& y_options) {
  constexpr std::string_view function = "histogram2d";
  require_ndim(x, 1, 1, function);
  if (x.shape() != y.shape()) fail<ShapeError>(function, "x has shape {}, and y has {}", x.shape(), y.shape());
  const auto sample = [&](const Tensor& values, const HistogramOptions& options) {
    return astype(values,
                  options.range.bounds ? promote(values.dtype(), default_float()) : promote(x.dtype(), y.dtype()));
  };
  const Tensor x_edges = edges_for(sample(x, x_options), x_options, function);
  const Tensor y_edges = edges_for(sample(y, y_options), y_options, function);
  const Shape shape{x_edges.size() - 1, y_edges.size() - 1};
  check_shape(shape, function);
  const Tensor row = bin_of(x, x_edges);
  const Tensor column = bin_of(y, y_edges);
  std::optional<Tensor> weights = x_options.weights;
  if (weights) weights = astype(*weights, promote(weights->dtype(), default_float()));
  const Tensor cells = where((row < 0) | (column < 0), -1, row * shape[1] + column);
  Tensor counts = reshape(as_inexact(totals(x, cells, element_count(shape), weights, function)), shape);
  if (x_options.density) counts = counts / expand_dims(widths(x_edges), 1) / widths(y_edges) / sum(counts);
  return {counts, x_edges, y_edges};
}

Tensor digitize(const Tensor& x, const Tensor& edges, bool right) {
  require_real(promoted(node_of(x, "digitize")->dtype, node_of(edges, "digitize")->dtype), "digitize");
  require_ndim(edges, 1, 1, "digitize");
  const Tensor first = edges.index({Slice{0, -1}});
  const Tensor second = edges.index({Slice{1}});
  const Tensor rises = all(first <= second);
  require_all(rises | all(first >= second), "digitize", "the edges must rise or fall");
  const Tensor places = searchsorted(where(rises, edges, flip(edges)), x, {right ? "left" : "right"});
  return where(rises, places, edges.size() - places);
}

}  // namespace wgx
