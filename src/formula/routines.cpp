// The functions that scan, count, sort, mask and index.
#include "formula/functions.hpp"
#include "wgx/wgx.hpp"

namespace wgx::formula {
namespace {

Value tuple_of(const std::vector<Tensor>& tensors) { return Sequence({tensors.begin(), tensors.end()}, true); }

HistogramOptions::Range histogram_range(const Converter& given) {
  if (given.value().is_none()) return {};
  const std::vector<Converter> ends = given.items();
  if (ends.size() != 2) given.refuse("(low, high) or None");
  return {ends[0].real(), ends[1].real()};
}

void add_scans(Table& t) {
  t.family = "scan";
  const auto add = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, axis=None, exclusive=False, reverse=False", summary,
          [=](const Call& c) { return function(c[0].tensor(), c[1].optional_axis(), {c[2].flag(), c[3].flag()}); });
  };
  add("cumsum", "The running sum", cumsum);
  add("cumprod", "The running product", cumprod);
  add("cummin", "The smallest so far; NaN wins", cummin);
  add("cummax", "The largest so far; NaN wins", cummax);
}

void add_counts(Table& t) {
  t.family = "count";
  t.add("histogram", "x, bins=256, range=None", "(counts, edges) of equal bins; NaN and values outside are left out",
        [](const Call& c) {
          const auto [counts, edges] = histogram(c[0].tensor(), {c[1].integer(), histogram_range(c[2])});
          return tuple_of({counts, edges});
        });
  t.add("bincount", "x, weights=None, minlength=0", "How often each of 0, 1, 2, ... occurs, or the sum of its weights",
        [](const Call& c) { return bincount(c[0].tensor(), {c[1].optional_tensor(), c[2].integer()}); });
}

void add_sorts(Table& t) {
  t.family = "order";
  const auto add = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, axis=-1, descending=False", summary,
          [=](const Call& c) { return function(c[0].tensor(), c[1].optional_axis(), {c[2].flag()}); });
  };
  add("sort", "Sorted, stably, with NaN last", sort);
  add("argsort", "The indices that sort x", argsort);
  t.add("topk", "x, k, axis=-1, largest=True", "(values, indices) of the k largest or smallest; NaN is the largest",
        [](const Call& c) {
          const auto [values, indices] = topk(c[0].tensor(), c[1].integer(), c[2].axis(), {c[3].flag()});
          return tuple_of({values, indices});
        });
}

void add_masks(Table& t) {
  t.family = "mask";
  t.add("masked_fill", "x, mask, value", "x, with a value where the mask is not zero",
        [](const Call& c) { return masked_fill(c[0].tensor(), c[1].tensor(), c[2].argument()); });
  t.add("masked_select", "x, mask", "The elements where the mask is not zero, in row-major order",
        [](const Call& c) { return masked_select(c[0].tensor(), c[1].tensor()); });
  t.add("nonzero", "x", "For each axis, the indices of the elements that are not zero",
        [](const Call& c) { return tuple_of(nonzero(c[0].tensor())); });
}

void add_lookups(Table& t) {
  t.family = "index";
  t.add("embedding", "table, indices", "Rows of a table; a negative index is an error",
        [](const Call& c) { return embedding(c[0].tensor(), c[1].tensor()); });
  t.add("take", "x, indices, axis=None", "The slices of an axis at the indices",
        [](const Call& c) { return take(c[0].tensor(), c[1].tensor(), c[2].optional_axis()); });
  t.add("take_along_axis", "x, indices, axis=-1", "For each index, the element at it along an axis",
        [](const Call& c) { return take_along_axis(c[0].tensor(), c[1].tensor(), c[2].optional_axis()); });
  t.add("scatter_add", "x, indices, values, axis=0",
        "A copy of x with values added to the slices at the indices, which may repeat",
        [](const Call& c) { return scatter_add(c[0].tensor(), c[1].tensor(), c[2].argument(), c[3].axis()); });
}

}  // namespace

void add_routines(Table& t) {
  add_scans(t);
  add_counts(t);
  add_sorts(t);
  add_masks(t);
  add_lookups(t);
}

}  // namespace wgx::formula
