// The functions that reduce, scan, sort, mask, index and multiply.
#include "registry/reductions.hpp"
#include "wgx/linear.hpp"
#include "wgx/mask.hpp"
#include "wgx/order.hpp"
#include "wgx/reduce.hpp"
#include "wgx/scan.hpp"
#include "wgx/take.hpp"
#include "wgx/views.hpp"

namespace wgx::registry {
namespace {

void add_reductions(Table& t) {
  t.family = "reduce";
  add_total(t, "sum", "The sum; integers give 64 bits", sum);
  add_total(t, "prod", "The product", prod);
  add_reduction(t, "min", "The smallest; NaN wins", min);
  add_reduction(t, "max", "The largest; NaN wins", max);
  add_total(t, "mean", "The mean; integers are added exactly", mean);
  add_spread(t, "var", "The variance; correction=1 gives that of a sample", var);
  add_spread(t, "std", "The standard deviation", wgx::std);
  add_reduction(t, "any", "Whether any is not zero", any);
  add_reduction(t, "all", "Whether all are not zero", all);
  add_reduction(t, "count_nonzero", "How many are not zero", count_nonzero);
  add_reduction(t, "argmin", "The position of the first NaN, else of the first smallest", argmin);
  add_reduction(t, "argmax", "The position of the first NaN, else of the first largest", argmax);
  t.add("allclose", "a, b, rtol=1e-5, atol=1e-8, equal_nan=False",
        "Whether abs(a - b) <= atol + rtol * abs(b) everywhere",
        [](const Tensor& a, const Argument& b, double rtol, double atol, bool equal_nan) {
          return allclose(a, b, {rtol, atol, equal_nan});
        });
}

void add_scans(Table& t) {
  t.family = "scan";
  const auto total = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, axis=None, exclusive=False, reverse=False, dtype=None", summary,
          [=](const Tensor& x, MaybeAxis axis, bool exclusive, bool reverse, MaybeDType dtype) {
            return function(x, axis, {exclusive, reverse, dtype});
          });
  };
  const auto extreme = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, axis=None, exclusive=False, reverse=False", summary,
          [=](const Tensor& x, MaybeAxis axis, bool exclusive, bool reverse) {
            return function(x, axis, {exclusive, reverse});
          });
  };
  total("cumsum", "The running sum", cumsum);
  total("cumprod", "The running product", cumprod);
  extreme("cummin", "The smallest so far; NaN wins", cummin);
  extreme("cummax", "The largest so far; NaN wins", cummax);
}

void add_sorts(Table& t) {
  t.family = "order";
  const auto add = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, axis=-1, descending=False", summary,
          [=](const Tensor& x, MaybeAxis axis, bool descending) { return function(x, axis, {descending}); });
  };
  add("sort", "Sorted, stably, with NaN last", sort);
  add("argsort", "The indices that sort x", argsort);
  t.add("topk", "x, k, axis=-1, largest=True", "(values, indices) of the k largest or smallest; NaN is the largest",
        [](const Tensor& x, std::int64_t k, int axis, bool largest) { return topk(x, k, axis, {largest}); });
  t.add("searchsorted", "a, v, side='left', sorter=None", "Where each element of v would go into the sorted vector a",
        [](const Tensor& a, const Argument& v, const std::string& side, const std::optional<Tensor>& sorter) {
          return searchsorted(a, v, {side, sorter});
        });
}

void add_masks(Table& t) {
  t.family = "mask";
  t.add("masked_fill", "x, mask, value", "x, with a value where the mask is not zero",
        [](const Tensor& x, const Tensor& mask, const Argument& value) { return masked_fill(x, mask, value); });
  t.add("masked_select", "x, mask", "The elements where the mask is not zero, in row-major order",
        [](const Tensor& x, const Tensor& mask) { return masked_select(x, mask); });
  t.add("nonzero", "x", "For each axis, the indices of the elements that are not zero",
        [](const Tensor& x) { return nonzero(x); });
}

void add_lookups(Table& t) {
  t.family = "index";
  t.add("embedding", "table, indices", "Rows of a table; a negative index is an error",
        [](const Tensor& table, const Tensor& indices) { return embedding(table, indices); });
  t.add("take", "x, indices, axis=None", "The slices of an axis at the indices",
        [](const Tensor& x, const Tensor& indices, MaybeAxis axis) { return take(x, indices, axis); });
  t.add("take_along_axis", "x, indices, axis=-1", "For each index, the element at it along an axis",
        [](const Tensor& x, const Tensor& indices, MaybeAxis axis) { return take_along_axis(x, indices, axis); });
  t.add("scatter_add", "x, indices, values, axis=0",
        "A copy of x with values added to the slices at the indices, which may repeat",
        [](const Tensor& x, const Tensor& indices, const Argument& values, int axis) {
          return scatter_add(x, indices, values, axis);
        });
}

void add_linear(Table& t) {
  t.family = "linear";
  t.add("matmul", "a, b", "a @ b, with vectors, batches and broadcasting",
        [](const Tensor& a, const Tensor& b) { return matmul(a, b); });
  t.last().is_ufunc = true;
}

}  // namespace

void add_routines(Table& t) {
  for (const auto add : {add_reductions, add_scans, add_sorts, add_masks, add_lookups, add_linear}) add(t);
}

}  // namespace wgx::registry
