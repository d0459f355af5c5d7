#include "wgx/order.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "core/strings.hpp"
#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/make.hpp"
#include "wgx/reduce.hpp"
#include "wgx/take.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

using ir::Sort;

// Swaps an axis with the last one. Doing it again undoes it.
Tensor swapped(const Tensor& x, std::size_t axis) {
  return wrap(prim::view(node_of(x, "sort"), [&](Layout layout) {
    std::swap(layout.shape[axis], layout.shape[layout.rank() - 1]);
    std::swap(layout.strides[axis], layout.strides[layout.rank() - 1]);
    return layout;
  }));
}

// `order` has its direction, and the length of a row.
TopK sorted_rows(const Tensor& x, Sort order, bool with_indices) {
  if (x.size() == 0) return {x, zeros_like(x, {int32})};
  // As unsigned integers, narrow ones differ only in their own bytes.
  if (kind_of(x.dtype()) == DTypeKind::signed_ && itemsize(x.dtype()) < 4) {
    const Scalar sign = lowest_of(x.dtype());
    const TopK both =
        sorted_rows(astype(x ^ sign, dtype_of(DTypeKind::unsigned_, itemsize(x.dtype()))), order, with_indices);
    return {astype(both.values, x.dtype()) ^ sign, both.indices};
  }
  if (itemsize(x.dtype()) != 4) order.bytes = static_cast<int>(itemsize(real_dtype(x.dtype())));
  if (x.dtype() == float16) std::tie(order.first_byte, order.bytes) = std::pair(1, 3);
  if (x.dtype() == bfloat16) order.first_byte = 2;
  order.with_indices = with_indices;
  const Nodes sorted = wgx::bind(order, {node_of(x, "sort")});
  return {astype(wrap(sorted[0]), x.dtype()), with_indices ? wrap(sorted[1]) : Tensor()};
}

Tensor sorted(const Tensor& x, std::optional<int> axis, const SortOptions& options, bool indices,
              std::string_view function) {
  refuse_inside_map(function);
  const std::size_t rank = node_of(x, function)->shape.size();
  const std::size_t along = axis ? resolve_axis(*axis, rank, function) : 0;
  const TopK both =
      sorted_rows(axis ? swapped(x, along) : x, {axis ? x.shape()[along] : x.size(), options.descending}, indices);
  const Tensor result = indices ? astype(both.indices, default_integer()) : both.values;
  return axis ? swapped(result, along) : reshape(result, x.size());
}

Tensor columns(const Tensor& x, std::int64_t count) { return x.index({ellipsis, Slice{0, count}}); }

Tensor copy_of(const Tensor& x) { return contiguous(wrap(prim::cast(node_of(x, "topk"), x.dtype()))); }

// The k best of each row of a matrix, for k of at least 1.
//
// A row is cut into groups, and only the k groups with the best extremes are looked into. Whatever lies in another
// has k elements before it in the order: the extremes of those groups.
TopK best_in_rows(const Tensor& x, std::int64_t k, bool largest) {
  const std::int64_t rows = x.shape(0);
  const std::int64_t length = x.shape(1);
  const auto size = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::sqrt(length / k))));
  const bool is_small = length <= 2048 && x.size() <= 65536;
  if (size < 4 || is_small) {
    const TopK all = sorted_rows(x, {length, largest, largest}, true);
    // Copies, so that the rest is freed.
    const auto kept = [&](const Tensor& whole) { return k == length ? whole : copy_of(columns(whole, k)); };
    return {kept(all.values), kept(all.indices)};
  }
  compute(x);
  const std::int64_t groups = length / size;
  const NodePtr grouped = node_of(reshape(columns(x, groups * size), {rows, groups, size}), "topk");
  const Tensor keys = wrap(prim::apply(ir::Op::sort_key, is_long(lane_of(x.dtype())) ? uint64 : uint32, {grouped}));
  const Tensor chosen = best_in_rows(largest ? max(keys, 2) : min(keys, 2), k, largest).indices;

  // In the row's own order, which decides ties. What is left over after the last group is always looked at.
  const MakeOptions like{int32, x.device()};
  const Tensor firsts = sorted_rows(chosen, Sort{k}.below(groups), false).values * size;
  const Tensor places = concat({reshape(expand_dims(firsts, 2) + arange(0, size, 1, like), {rows, k * size}),
                                broadcast_to(arange(groups * size, length, 1, like), {rows, length - groups * size})},
                               1);
  const TopK best = best_in_rows(take_along_axis(x, places), k, largest);
  return {best.values, take_along_axis(places, best.indices)};
}

}  // namespace

Tensor sort(const Tensor& x, std::optional<int> axis, const SortOptions& options) {
  return sorted(x, axis, options, false, "sort");
}

Tensor argsort(const Tensor& x, std::optional<int> axis, const SortOptions& options) {
  return sorted(x, axis, options, true, "argsort");
}

TopK topk(const Tensor& x, std::int64_t k, int axis, const TopKOptions& options) {
  refuse_inside_map("topk");
  const std::size_t along = resolve_axis(axis, node_of(x, "topk")->shape.size(), "topk");
  require_real(x.dtype(), "topk");
  const Tensor rows = swapped(x, along);
  Shape shape = rows.shape();
  const std::int64_t length = std::exchange(shape[shape.size() - 1], k);
  if (k < 0 || k > length)
    fail<ArgumentError>("topk", "k is {}, and must be from 0 to {}, the size of axis {}", k, length, along);
  const TopK best = k == 0 || x.size() == 0 ? TopK{columns(rows, k), zeros(shape, {int32, x.device()})}
                                            : best_in_rows(reshape(rows, {-1, length}), k, options.largest);
  return {swapped(reshape(best.values, shape), along),
          swapped(reshape(astype(best.indices, default_integer()), shape), along)};
}

Tensor searchsorted(const Tensor& a, const Argument& v, const SearchOptions& options) {
  constexpr std::string_view function = "searchsorted";
  refuse_inside_map(function);
  const schedule::Node& row = *node_of(a, function);
  if (row.shape.size() != 1) fail<ShapeError>(function, "searches a 1-d tensor, and was given shape {}", row.shape);
  choice_of(options.side, {"left", "right"}, function, "side");
  if (options.sorter && node_of(*options.sorter, function)->shape != row.shape)
    fail<ShapeError>(function, "a sorter of shape {} does not suit shape {}", options.sorter->shape(), row.shape);
  if (options.sorter && !is_integer(options.sorter->dtype()))
    fail<DTypeError>(function, "the sorter must hold integers, not {}", options.sorter->dtype());
  // As in NumPy, a plain number is not narrowed to the row's dtype.
  const Scalar* number = v.number();
  const auto dtype_beside_row = [&](Scalar plain) {
    const DType beside = promote(row.dtype, plain);
    const bool is_held = beside == row.dtype && fits_in(beside, plain) &&
                         (!Defaults::are_wide() || value_as(plain, beside, function).value() == plain.value());
    const Defaults exact(true);
    return is_held ? beside : dtype_for(plain);
  };
  const DType own = number == nullptr ? node_of(*v.tensor(), function)->dtype : dtype_beside_row(*number);
  const DType dtype = widened(promoted(row.dtype, own));
  const NodePtr values = number != nullptr ? prim::fill(row.backend, dtype, {}, value_as(*number, dtype, function))
                                           : node_of(*v.tensor(), function);
  require_same_device(row, *values, function);
  if (a.size() == 0 || element_count(values->shape) == 0)
    return wrap(prim::fill(row.backend, default_integer(), values->shape, 0));
  const Tensor sorted = astype(options.sorter ? take(a, *options.sorter) : a, dtype);
  return astype(
      wrap(bind_one(ir::Search{options.side == "right"}, {as_dtype(values, dtype), node_of(sorted, function)})),
      default_integer());
}

}  // namespace wgx
