// The functions of wgx/arrange.hpp that give new tensors.
#include "wgx/arrange.hpp"

#include "composed/helpers.hpp"
#include "tensor/index.hpp"

namespace wgx {
namespace {

Tensor joined_as(std::vector<Tensor> parts, Tensor (*shaped)(const Tensor&), int axis) {
  for (Tensor& part : parts) part = shaped(part);
  return concat(parts, axis);
}

// NumPy flattens where no axis is given.
std::pair<Tensor, int> with_axis(const Tensor& x, std::optional<int> axis, std::string_view function) {
  return axis ? std::pair(x, axis_in(x, *axis, function)) : std::pair(flat(x), 0);
}

std::int64_t place_in(std::int64_t place, std::int64_t size, std::int64_t end, std::string_view function) {
  if (place < -size || place >= end) fail<IndexError>(function, "index {} is out of range for size {}", place, size);
  return place < 0 ? place + size : place;
}

// (outer, size, inner) as (outer, times, size, inner), flattened into that shape.
Tensor stretched(const Tensor& x, std::int64_t outer, std::int64_t times, const Shape& shape,
                 std::string_view function) {
  check_shape(shape, function);
  if (element_count(shape) == 0) return zeros(shape, like(x));
  return reshape(broadcast_to(reshape(x, {outer, 1, -1}), {outer, times, x.size() / outer}), shape);
}

std::int64_t times_size(std::int64_t times, std::int64_t size, std::string_view function) {
  if (times < 0) fail<ArgumentError>(function, "cannot repeat {} times", times);
  check_shape({times, size}, function);
  return times * size;
}

// How far each element of the last two axes lies above the main diagonal.
Tensor height_in(const Tensor& x, std::string_view function) {
  require_ndim(x, 1, max_ndim, function);
  return counting(x.shape(-1), x) - expand_dims(counting(x.shape(x.ndim() > 1 ? -2 : -1), x), 1);
}

}  // namespace

Tensor hstack(const std::vector<Tensor>& tensors) {
  return joined_as(tensors, atleast_1d, !tensors.empty() && tensors[0].ndim() > 1 ? 1 : 0);
}
Tensor vstack(const std::vector<Tensor>& tensors) { return joined_as(tensors, atleast_2d, 0); }
Tensor dstack(const std::vector<Tensor>& tensors) { return joined_as(tensors, atleast_3d, 2); }
Tensor column_stack(const std::vector<Tensor>& tensors) {
  return joined_as(tensors, [](const Tensor& x) { return x.ndim() < 2 ? reshape(x, {x.size(), 1}) : x; }, 1);
}

Tensor append(const Tensor& x, const Tensor& values, std::optional<int> axis) {
  return axis ? concat({x, values}, *axis) : concat({flat(x), flat(values)});
}

Tensor insert(const Tensor& x, const Index& before, const Tensor& values, std::optional<int> axis) {
  const auto [old, cut] = with_axis(x, axis, "insert");
  const std::int64_t size = old.shape(cut);
  const auto* const one = std::get_if<std::int64_t>(&before.entry());
  const auto* const many = std::get_if<Tensor>(&before.entry());
  Tensor added = astype(values, old.dtype());
  while (added.ndim() < old.ndim()) added = expand_dims(added, 0);
  if (one != nullptr || (many != nullptr && many->ndim() == 0)) added = moveaxis(added, 0, cut);
  const auto fitted = [&, cut = cut, shape = old.shape()](std::int64_t count) {
    return broadcast_to(added, with_size(shape, cut, count));
  };
  if (one != nullptr) {
    const std::int64_t place = place_in(*one, size, size + 1, "insert");
    return concat({along(old, cut, Slice{0, place}), fitted(added.shape(cut)), along(old, cut, Slice{place})}, cut);
  }
  Tensor places = many != nullptr && many->dtype() != bool_ ? *many : counting(size, old).index({before});
  require_integers(places, "insert");
  require_ndim(places, 0, 1, "insert");
  places = astype(places, int64);
  places = astype(checked_below(where(places < 0, places + size, places), size + 1, "insert"), int32);
  if (places.size() == 1) places = broadcast_to(places, added.shape(cut));
  // The sort is stable, so each goes before the old one at its place.
  return take(concat({fitted(places.size()), old}, cut), argsort(concat({places, counting(size, old)})), cut);
}

Tensor delete_(const Tensor& x, const Index& which, std::optional<int> axis) {
  const auto [old, cut] = with_axis(x, axis, "delete");
  const std::int64_t size = old.shape(cut);
  if (const auto* const one = std::get_if<std::int64_t>(&which.entry())) {
    const std::int64_t place = place_in(*one, size, size, "delete");
    return concat({along(old, cut, Slice{0, place}), along(old, cut, Slice{place + 1})}, cut);
  }
  Tensor stays = ones(size, like(old, bool_));
  stays.assign({which}, false);
  if (!std::holds_alternative<Slice>(which.entry())) return along(old, cut, stays);
  return take(old, argsort(~stays).index({Slice{0, size - stays.index({which}).size()}}), cut);
}

Tensor tile(const Tensor& x, const Shape& repetitions) {
  Tensor result = x;
  while (result.ndim() < std::ssize(repetitions)) result = expand_dims(result, 0);
  int axis = result.ndim() - static_cast<int>(repetitions.size());
  for (const std::int64_t times : repetitions) {
    const Shape shape = with_size(result.shape(), axis, times_size(times, result.shape(axis), "tile"));
    result = stretched(result, element_count(std::span(shape).first(axis++)), times, shape, "tile");
  }
  return result;
}

Tensor repeat(const Tensor& x, const Argument& repeats, std::optional<int> axis) {
  const auto [old, cut] = with_axis(x, axis, "repeat");
  const std::int64_t size = old.shape(cut);
  if (const Scalar* number = repeats.number()) {
    require_real(repeats, "repeat");
    const auto times = saturate<std::int64_t>(number->value());
    return stretched(old, around(old, cut).shape(0) * size, times,
                     with_size(old.shape(), cut, times_size(times, size, "repeat")), "repeat");
  }
  require_integers(*repeats.tensor(), "repeat");
  const Tensor counts = broadcast_to(astype(*repeats.tensor(), int64), size);
  require_all((counts >= 0) & (counts <= max_elements), "repeat", "a count is negative, or over the limit on elements");
  const Tensor ends = cumsum(counts);
  const std::int64_t total = size == 0 ? 0 : ends.index({-1}).item<std::int64_t>();
  check_shape({total}, "repeat");
  return take(old, searchsorted(astype(ends, int32), counting(total, old), {"right"}), cut);
}

Tensor tril(const Tensor& x, std::int64_t k) { return where(height_in(x, "tril") <= k, x, zeros({}, like(x))); }
Tensor triu(const Tensor& x, std::int64_t k) { return where(height_in(x, "triu") >= k, x, zeros({}, like(x))); }

Tensor diag(const Tensor& x, std::int64_t k) {
  require_ndim(x, 1, 2, "diag");
  if (x.ndim() == 2) return diagonal(x, k);
  const std::int64_t gap = std::abs(std::clamp(k, -max_elements, max_elements));
  check_shape({x.size() + gap, x.size() + gap}, "diag");
  const Tensor row = k == 0 ? x : pad(x, {k > 0 ? PadWidth(gap, 0) : PadWidth(0, gap)});
  return where(height_in(row, "diag") == k, row, zeros({}, like(x)));
}

Tensor trace(const Tensor& x, std::int64_t offset, int axis1, int axis2, std::optional<DType> dtype) {
  return sum(diagonal(x, offset, axis1, axis2), -1, {.dtype = dtype});
}

std::vector<Tensor> meshgrid(const std::vector<Tensor>& vectors, const GridOptions& options) {
  const int rank = static_cast<int>(vectors.size());
  const bool exchanges = choice_of(options.indexing, {"ij", "xy"}, "meshgrid", "indexing") == 1 && rank > 1;
  std::vector<Tensor> grids;
  Shape shape;
  for (int i = 0; i < rank; ++i) {
    grids.push_back(stood_along(vectors[i], exchanges && i < 2 ? 1 - i : i, rank));
    shape = broadcast_shapes(shape, grids[i].shape(), "meshgrid");
  }
  for (Tensor& grid : grids) grid = options.sparse ? grid : broadcast_to(grid, shape);
  return grids;
}

Tensor indices(const Shape& shape, const MakeOptions& options) {
  check_shape(shape, "indices");
  const MakeOptions wanted{options.dtype.value_or(default_integer()), options.device};
  std::vector<Tensor> vectors;
  for (const std::int64_t size : shape) vectors.push_back(arange(size, wanted));
  return shape.empty() ? zeros(0, wanted) : stack(meshgrid(vectors, {"ij"}));
}

Tensor ravel_multi_index(const std::vector<Tensor>& positions, const Shape& shape, std::string_view mode) {
  constexpr std::string_view function = "ravel_multi_index";
  const std::size_t way = choice_of(mode, {"raise", "wrap", "clip"}, function, "mode");
  check_shape(shape, function);
  if (positions.size() != shape.size() || shape.empty())
    fail<ShapeError>(function, "{} positions do not suit shape {}", positions.size(), shape);
  Tensor number = zeros({}, like(positions[0], default_integer()));
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    require_integers(positions[axis], function);
    const Tensor given =
        astype(positions[axis], promoted(int32, positions[axis].dtype() == uint64 ? int64 : positions[axis].dtype()));
    const Tensor place = way == 0 || shape[axis] == 0 ? checked_below(given, shape[axis], function)
                         : way == 1                   ? given % shape[axis]
                                                      : clip(given, 0, shape[axis] - 1);
    number = number * shape[axis] + astype(place, number.dtype());
  }
  return number;
}

std::vector<Tensor> unravel_index(const Tensor& numbers, const Shape& shape) {
  check_shape(shape, "unravel_index");
  const Tensor checked = checked_below(numbers, element_count(shape), "unravel_index");
  const Shape strides = Layout::dense(shape).strides;
  std::vector<Tensor> positions;
  positions.reserve(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    positions.push_back(astype(floor_divide(checked, strides[axis]) % shape[axis], default_integer()));
  return positions;
}

}  // namespace wgx
