#include "wgx/search.hpp"

#include "composed/helpers.hpp"
#include "wgx/arrange.hpp"
#include "wgx/numerics.hpp"

namespace wgx {
namespace {

void check_places(const Tensor& x, const std::vector<std::int64_t>& kth, std::optional<int> axis,
                  std::string_view function) {
  const std::int64_t size = axis ? x.shape(axis_in(x, *axis, function)) : x.size();
  for (const std::int64_t place : kth) {
    if (size > 0 && (place < -size || place >= size))
      fail<ArgumentError>(function, "kth is {}, which is out of range for size {}", place, size);
  }
}

Tensor order_of_rows(const Tensor& rows) {
  std::vector<Tensor> keys;
  for (std::int64_t column = rows.shape(1); column-- > 0;) keys.push_back(along(rows, 1, column));
  return keys.empty() ? astype(counting(rows.shape(0), rows), default_integer()) : lexsort(keys);
}

}  // namespace

Unique unique(const Tensor& x, const UniqueOptions& options) {
  const int axis = options.axis ? axis_in(x, *options.axis, "unique") : 0;
  const Tensor items = options.axis && x.ndim() > 1 ? moveaxis(x, axis, 0) : flat(x);
  const std::int64_t count = items.shape(0);
  const Tensor rows = reshape(items, {count, element_count(with_size(items.shape(), 0, 1))});
  const bool needs_order = items.ndim() > 1 || options.with_indices || options.with_inverse;
  const Tensor order = needs_order ? order_of_rows(rows) : Tensor();
  const Tensor sorted = needs_order ? take(rows, order, 0) : sort(rows, 0);

  const Tensor before = sorted.index({Slice{0, -1}});
  const Tensor after = sorted.index({Slice{1}});
  const bool joins_nan = options.equal_nan && is_inexact(x.dtype()) && items.ndim() == 1;
  const Tensor differs = any(joins_nan ? (before != after) & ~isnan(before) : before != after, 1);
  const Tensor is_first = concat({ones(std::min<std::int64_t>(count, 1), like(x, bool_)), differs});
  const Tensor starts = flatnonzero(is_first);

  Unique result{moveaxis(reshape(take(sorted, starts, 0), with_size(items.shape(), 0, starts.size())), 0, axis)};
  if (options.with_indices) result.indices = take(order, starts);
  if (options.with_counts) result.counts = diff(concat({starts, full(1, count, like(starts))}));
  if (options.with_inverse) {
    const Tensor places = slice_update(zeros(count, like(starts)), {order}, cumsum(is_first) - 1);
    result.inverse = options.axis ? places : reshape(places, x.shape());
  }
  return result;
}

Tensor isin(const Tensor& x, const Tensor& others) {
  if (others.size() == 0) return zeros_like(x, {bool_});
  const Tensor sorted = sort(flat(others));
  // Some integers would be searched as floats. One that this cast changes is not among them, and fails the comparison.
  const Tensor sought = is_integer(x.dtype()) && is_integer(others.dtype()) ? astype(x, others.dtype()) : x;
  return take(sorted, minimum(searchsorted(sorted, sought), sorted.size() - 1)) == x;
}

Tensor union1d(const Tensor& a, const Tensor& b) { return unique(append(a, b)).values; }

Tensor intersect1d(const Tensor& a, const Tensor& b) {
  const Tensor own = unique(astype(a, promote(a.dtype(), b.dtype()))).values;
  return masked_select(own, isin(own, b));
}

Tensor setdiff1d(const Tensor& a, const Tensor& b) {
  const Tensor own = unique(a).values;
  return masked_select(own, ~isin(own, b));
}

Tensor argwhere(const Tensor& x) {
  return x.ndim() > 0 ? stack(nonzero(x), 1) : zeros({flatnonzero(x).size(), 0}, like(x, default_integer()));
}

Tensor flatnonzero(const Tensor& x) { return nonzero(flat(x))[0]; }

Tensor partition(const Tensor& x, const std::vector<std::int64_t>& kth, std::optional<int> axis) {
  check_places(x, kth, axis, "partition");
  return sort(x, axis);
}

Tensor argpartition(const Tensor& x, const std::vector<std::int64_t>& kth, std::optional<int> axis) {
  check_places(x, kth, axis, "argpartition");
  return argsort(x, axis);
}

Tensor lexsort(const std::vector<Tensor>& keys, int axis) {
  if (keys.empty()) fail<ArgumentError>("lexsort", "there must be a key");
  Tensor order = argsort(keys[0], axis);
  for (const Tensor& key : std::span(keys).subspan(1)) {
    if (key.shape() != order.shape())
      fail<ShapeError>("lexsort", "keys have shapes {} and {}", order.shape(), key.shape());
    order = take_along_axis(order, argsort(take_along_axis(key, order, axis), axis), axis);
  }
  return order;
}

Tensor select(const std::vector<Tensor>& conditions, const std::vector<Argument>& choices, const Argument& otherwise) {
  if (conditions.size() != choices.size() || choices.empty())
    fail<ArgumentError>("select", "there are {} conditions for {} choices", conditions.size(), choices.size());
  // Plain numbers take the dtype of the tensors, wherever those are in the list.
  Argument result = otherwise;
  for (const Argument& choice : choices) {
    if (choice.tensor() != nullptr) result = where(false, zeros({}, like(*choice.tensor())), result);
  }
  for (std::size_t i = choices.size(); i-- > 0;) {
    if (conditions[i].dtype() != bool_)
      fail<DTypeError>("select", "condition {} is {}, not bool", i, conditions[i].dtype());
    result = where(conditions[i], choices[i], result);
  }
  return *result.tensor();
}

Tensor put_along_axis(Tensor x, const Tensor& indices, const Argument& values, std::optional<int> axis) {
  const Shape shape = node_of(x, "put_along_axis")->shape;
  if (!axis) x = flat(x);
  const int picked = axis_in(x, axis.value_or(0), "put_along_axis");
  require_ndim(indices, x.ndim(), x.ndim(), "put_along_axis");
  std::vector<Index> index;
  index.reserve(x.ndim());
  for (int i = 0; i < x.ndim(); ++i)
    index.emplace_back(i == picked ? indices : stood_along(counting(x.shape(i), x), i, x.ndim()));
  require_whole(values, x.dtype(), "put_along_axis");
  x.assign(index, values);
  return reshape(x, shape);
}

Tensor array_equal(const Tensor& a, const Tensor& b, bool equal_nan) {
  if (a.shape() != b.shape()) return zeros({}, like(a, bool_));
  return all(equal_nan ? (a == b) | (isnan(a) & isnan(b)) : a == b);
}

}  // namespace wgx
