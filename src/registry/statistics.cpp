// The functions that count, describe and search.
#include "wgx/statistics.hpp"

#include "registry/reductions.hpp"
#include "wgx/search.hpp"

namespace wgx::registry {
namespace {

HistogramOptions::Range histogram_range(const Converter& given) {
  if (given.value().is_none()) return {};
  const std::vector<Converter> ends = given.items();
  if (ends.size() != 2) given.refuse("(low, high) or None");
  return {ends[0].real(), ends[1].real()};
}

// `bins` is their number, or their edges.
HistogramOptions binned(const Converter& bins, HistogramOptions::Range range, const MaybeTensor& weights,
                        bool density) {
  HistogramOptions options{.range = range, .weights = weights, .density = density};
  if (bins.value().is_number()) {
    options.bins = bins.integer();
  } else {
    options.edges = bins.tensor();
  }
  return options;
}

std::vector<Argument> arguments_in(const Converter& given) {
  std::vector<Argument> arguments;
  for (const Converter& item : given.items()) arguments.push_back(item.argument());
  return arguments;
}

}  // namespace

WGX_TAKES(HistogramOptions::Range, "Any", plain, histogram_range(given));
WGX_TAKES(std::vector<Argument>, "Sequence[TensorLike]", arrays, arguments_in(given));

namespace {

void add_counts(Table& t) {
  using Range = HistogramOptions::Range;
  t.family = "count";
  t.add("histogram", "x, bins=256, range=None, density=False, weights=None",
        "(counts, edges) of equal bins, or between edges; NaN and values outside are left out",
        [](const Tensor& x, const Converter& bins, Range range, bool density, const MaybeTensor& weights) {
          return histogram(x, binned(bins, range, weights, density));
        });
  t.add("histogram2d", "x, y, x_bins=10, y_bins=10, x_range=None, y_range=None, density=False, weights=None",
        "(counts, x_edges, y_edges) of points",
        [](const Tensor& x, const Tensor& y, const Converter& x_bins, const Converter& y_bins, Range x_range,
           Range y_range, bool density, const MaybeTensor& weights) {
          const Histogram2d all =
              histogram2d(x, y, binned(x_bins, x_range, weights, density), binned(y_bins, y_range, {}, false));
          return std::vector{all.counts, all.x_edges, all.y_edges};
        });
  t.add("bincount", "x, weights=None, minlength=0", "How often each of 0, 1, 2, ... occurs, or the sum of its weights",
        [](const Tensor& x, const MaybeTensor& weights, std::int64_t minlength) {
          return bincount(x, {weights, minlength});
        });
  t.add("digitize", "x, bins, right=False", "The bin of each element, between edges that rise or fall", digitize);
}

void add_descriptions(Table& t) {
  t.family = "statistics";
  const auto ranked = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, q, axis=None, method='linear', keepdims=False", summary,
          [=](const Tensor& x, const Argument& q, const Axes& axes, const std::string& method, bool keepdims) {
            return function(x, q, axes, {keepdims, method});
          });
  };
  add_reduction(t, "median", "The middle element, or the mean of the middle two; NaN wins", median);
  ranked("quantile", "What a share q of the elements lie below", quantile);
  ranked("percentile", "The same, for q in percent", percentile);
  add_reduction(t, "ptp", "The largest less the smallest", ptp);
  t.add("average", "x, axis=None, weights=None, keepdims=False", "The weighted mean",
        [](const Tensor& x, const Axes& axes, const MaybeTensor& weights, bool keepdims) {
          return average(x, axes, {keepdims, weights});
        });
  t.add("cov", "x, y=None, rowvar=True, bias=False, ddof=None, fweights=None, aweights=None, dtype=None",
        "The covariances of rows",
        [](const Tensor& x, const MaybeTensor& y, bool rowvar, bool bias, std::optional<double> ddof,
           const MaybeTensor& fweights, const MaybeTensor& aweights,
           MaybeDType dtype) { return cov(x, {y, rowvar, ddof.value_or(bias ? 0 : 1), fweights, aweights, dtype}); });
  t.add("corrcoef", "x, y=None, rowvar=True, dtype=None", "Their correlations",
        [](const Tensor& x, const MaybeTensor& y, bool rowvar, MaybeDType dtype) {
          return corrcoef(x, {.y = y, .rowvar = rowvar, .dtype = dtype});
        });
  add_total(t, "nansum", "The sum without NaN", nansum);
  add_total(t, "nanprod", "The product without NaN", nanprod);
  add_total(t, "nanmean", "The mean without NaN", nanmean);
  add_spread(t, "nanvar", "The variance without NaN", nanvar);
  add_spread(t, "nanstd", "The standard deviation without NaN", nanstd);
  add_reduction(t, "nanmin", "The smallest without NaN", nanmin);
  add_reduction(t, "nanmax", "The largest without NaN", nanmax);
  add_reduction(t, "nanargmin", "The position of the first smallest without NaN", nanargmin);
  add_reduction(t, "nanargmax", "The position of the first largest without NaN", nanargmax);
  add_reduction(t, "nanmedian", "The median without NaN", nanmedian);
  ranked("nanquantile", "A quantile without NaN", nanquantile);
  ranked("nanpercentile", "A percentile without NaN", nanpercentile);
  t.add("nan_to_num", "x, nan=0.0, posinf=None, neginf=None", "With finite numbers for NaN and the infinities",
        [](const Tensor& x, double nan, std::optional<double> posinf, std::optional<double> neginf) {
          return nan_to_num(x, {nan, posinf, neginf});
        });
}

void add_searches(Table& t) {
  t.family = "search";
  t.add("unique", "x, return_index=False, return_inverse=False, return_counts=False, axis=None, equal_nan=True",
        "The different values, sorted; with what else is asked for, a tuple",
        [](const Tensor& x, bool indices, bool inverse, bool counts, MaybeAxis axis, bool equal_nan) {
          const Unique found = unique(x, {axis, equal_nan, indices, inverse, counts});
          std::vector<Value> items{found.values};
          if (indices) items.emplace_back(found.indices);
          if (inverse) items.emplace_back(found.inverse);
          if (counts) items.emplace_back(found.counts);
          return items.size() == 1 ? items[0] : Sequence(std::move(items), true);
        });
  t.add("isin", "x, test_elements", "Whether each element is among those", isin);
  t.add("union1d", "a, b", "The values of either, sorted", union1d);
  t.add("intersect1d", "a, b", "The values of both", intersect1d);
  t.add("setdiff1d", "a, b", "The values of a that b lacks", setdiff1d);
  t.add("argwhere", "x", "The position of each element that is not zero, as a row", argwhere);
  t.add("flatnonzero", "x", "Their row-major numbers", flatnonzero);
  t.add("partition", "x, kth, axis=-1", "With the kth element in its sorted place, and no larger one before",
        partition);
  t.add("argpartition", "x, kth, axis=-1", "The indices that do that", argpartition);
  t.add("lexsort", "keys, axis=-1", "The indices that sort by the last key, and on a tie by those before it", lexsort);
  t.add("select", "condlist, choicelist, default=0", "The choice of the first condition that holds", wgx::select);
  t.add("put_along_axis", "x, indices, values, axis", "A copy of x with values where take_along_axis would read",
        put_along_axis);
  t.add("isclose", "a, b, rtol=1e-5, atol=1e-8, equal_nan=False", "Whether abs(a - b) <= atol + rtol * abs(b)",
        [](const Argument& a, const Argument& b, double rtol, double atol, bool equal_nan) {
          return isclose(a, b, {rtol, atol, equal_nan});
        });
  t.add("array_equal", "a, b, equal_nan=False", "Whether shapes and elements are the same", array_equal);
}

}  // namespace

void add_statistics(Table& t) {
  for (const auto add : {add_counts, add_descriptions, add_searches}) add(t);
}

}  // namespace wgx::registry
