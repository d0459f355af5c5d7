#include "tensor/index.hpp"

#include <algorithm>
#include <utility>

#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/make.hpp"
#include "wgx/mask.hpp"
#include "wgx/order.hpp"
#include "wgx/take.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

constexpr std::string_view function = "index";

template <class Entry>
bool is(const Index& entry) {
  return std::holds_alternative<Entry>(entry.entry());
}

// An index that holds arrays, apart from the tensor.
struct Selection {
  Selection(const std::vector<Index>& entries, const Shape& shape) {
    std::int64_t used = 0;
    for (const Index& entry : entries) {
      if (is<Tensor>(entry)) used += covered(arrays.emplace_back(std::get<Tensor>(entry.entry())));
      if (is<std::int64_t>(entry) || is<Slice>(entry)) ++used;
    }
    int axis = 0;  // Of the view.
    int runs = 0;  // Of arrays and integers that stand together.
    bool in_run = false;
    for (const Index& entry : entries) {
      const bool is_integer = is<std::int64_t>(entry);
      runs += (is_integer || is<Tensor>(entry)) && !in_run ? 1 : 0;
      in_run = is_integer || is<Tensor>(entry);
      if (is<Tensor>(entry)) {
        const int count = covered(arrays[first_axes.size()]);
        first_axes.push_back(axis);
        basic.insert(basic.end(), count, Slice{});
        axis += count;
      } else {
        basic.push_back(entry);
        axis += is<Ellipsis>(entry) ? static_cast<int>(std::ssize(shape) - used) : is_integer ? 0 : 1;
      }
    }
    place = runs == 1 ? first_axes[0] : 0;
  }

  static int covered(const Tensor& array) { return array.dtype() == bool_ ? array.ndim() : 1; }
  [[nodiscard]] bool is_one_mask() const { return arrays.size() == 1 && arrays[0].dtype() == bool_; }

  // The rest of the index, which leaves the arrays' axes whole.
  std::vector<Index> basic;
  std::vector<Tensor> arrays;
  std::vector<int> first_axes;
  // Where the arrays' shape stands in the result.
  int place = 0;
};

// The mask in the shape of the axes that it covers. As in NumPy, an axis of size 0 matches any, and picks nothing.
Tensor mask_at(const Tensor& mask, const Shape& shape, std::size_t axis) {
  const Shape sizes = mask.shape();
  const auto matches = [](std::int64_t own, std::int64_t wanted) { return own == wanted || own == 0; };
  if (axis + sizes.size() > shape.size() || !std::equal(sizes.begin(), sizes.end(), shape.begin() + axis, matches))
    fail<IndexError>(function, "a mask of shape {} does not match shape {} from axis {}", sizes, shape, axis);
  if (mask.size() > 0) return mask;
  return wrap(prim::fill(node_of(mask, function)->backend, bool_, std::span(shape.begin() + axis, sizes.size()), 0));
}

// The uint32 positions that an array picks in a layout of the axes that it covers. Indices are checked on the way.
Tensor offsets_of(const Tensor& array, const Layout& covered, int axis, const Tensor& x) {
  const schedule::Node& node = *node_of(x, function);
  require_same_device(node, *node_of(array, function), function);
  if (array.dtype() == bool_) return masked_select(wrap(prim::positions(node.backend, covered)), array);
  return take_on_axis(wrap(prim::positions(node.backend, covered)), array, function, axis);
}

// The arrays' axes are merged into one, which is then looked up.
Tensor selected(const Tensor& x, const Selection& selection) {
  const Tensor view = x.index(selection.basic);
  const Shape shape = view.shape();
  std::vector<int> merged;
  std::int64_t merged_size = 1;
  Tensor positions;
  for (std::size_t k = 0; k < selection.arrays.size(); ++k) {
    Tensor array = selection.arrays[k];
    const int first = selection.first_axes[k];
    const bool is_mask = array.dtype() == bool_;
    if (is_mask) array = mask_at(array, shape, first);
    const std::int64_t size = is_mask ? array.size() : shape[first];
    for (int axis = first; axis < first + Selection::covered(array); ++axis) merged.push_back(axis);
    if (is_mask) {
      if (selection.is_one_mask() && array.ndim() == view.ndim()) return masked_select(view, array);
      array = offsets_of(array, Layout::dense(array.shape()), first, x);
    } else if (selection.arrays.size() > 1) {
      array = offsets_of(array, Layout::dense({size}), first, x);
    }
    if (k > 0) broadcast_shapes(positions.shape(), array.shape(), function);
    positions = k == 0 ? array : positions * size + array;
    merged_size *= size;
  }
  std::vector<int> order;
  std::vector<std::int64_t> sizes;
  for (int axis = 0; axis < view.ndim(); ++axis) {
    if (std::ranges::count(merged, axis) > 0) continue;
    order.push_back(axis);
    sizes.push_back(shape[axis]);
  }
  order.insert(order.begin() + selection.place, merged.begin(), merged.end());
  sizes.insert(sizes.begin() + selection.place, merged_size);
  return take(reshape(permute_dims(view, order), sizes), positions, selection.place);
}

// For each of some positions, the number of the last one that is equal to it.
Tensor last_equals(const Tensor& positions) {
  const Defaults narrow(false);
  const Tensor order = argsort(positions);
  return take(order, searchsorted(take(positions, order), positions, {"right"}) - 1);
}

// With one value for all of it, a mask needs no wait.
void fill_masked(Tensor& x, const Layout& window, const Tensor& mask, const Argument& value) {
  Shape shape = mask.shape();
  while (shape.size() < window.rank()) shape.push_back(1);
  prim::check(node_of(mask, function));
  const Tensor filled =
      where(reshape(mask, shape), wrap(fitted(value, x, {})), wrap(bind_one(ir::View{window}, {node_of(x, function)})));
  if (window == Layout::dense(x.shape())) {
    x = filled;
  } else {
    assign(x, window, {}, filled);
  }
}

}  // namespace

bool has_arrays(const std::vector<Index>& index) { return std::ranges::any_of(index, is<Tensor>); }

Tensor index_by_arrays(const Tensor& x, const std::vector<Index>& index) { return selected(x, {index, x.shape()}); }

void assign_by_arrays(Tensor& x, const Layout& window, const std::vector<Index>& index, const Argument& value) {
  const Selection selection(index, window.shape);
  const bool is_one_value = value.number() != nullptr || value.tensor()->size() == 1;
  // That touches every element, so a mask that picks long rows is worth its wait.
  constexpr std::int64_t long_row = 64;
  if (index.size() == 1 && selection.is_one_mask() && is_one_value &&
      (window.count() <= long_row * selection.arrays[0].size() || Recorder::current() != nullptr))
    return fill_masked(x, window, mask_at(selection.arrays[0], window.shape, 0), value);

  const Layout view = indexed(window, selection.basic, function);
  Tensor offsets;
  ir::AxisSet covered = 0;
  for (std::size_t k = 0; k < selection.arrays.size(); ++k) {
    Tensor array = selection.arrays[k];
    const int first = selection.first_axes[k];
    if (array.dtype() == bool_) array = mask_at(array, view.shape, first);
    Layout own;
    for (int axis = first; axis < first + Selection::covered(array); covered |= 1U << axis++)
      own.add_axis(view.shape[axis], view.strides[axis]);
    const Tensor more = offsets_of(array, own, first, x);
    if (k > 0) broadcast_shapes(offsets.shape(), more.shape(), function);
    offsets = k == 0 ? more : offsets + more;
  }

  // The arrays' shape stands among the other axes: as it is for the value, and as one axis for the rest of the work.
  Shape shape;
  Layout others{.offset = view.offset};
  Layout along;
  for (std::size_t axis = 0; axis <= view.rank(); ++axis) {
    if (std::cmp_equal(others.rank(), selection.place)) {
      for (const std::int64_t size : offsets.shape()) shape.push_back(size);
      others.add_axis(offsets.size(), 0);
      along.add_axis(offsets.size(), 1);
    }
    if (axis == view.rank() || ir::has_axis(covered, axis)) continue;
    shape.push_back(view.shape[axis]);
    others.add_axis(view.shape[axis], view.strides[axis]);
    along.add_axis(view.shape[axis], 0);
  }
  check_shape(shape, function);
  Tensor values = reshape(wrap(fitted(value, x, shape)), others.shape);
  prim::check(node_of(offsets, function));
  if (values.size() == 0) return;
  if (!is_one_value && !selection.is_one_mask() && offsets.size() > 1)
    values = take(values, last_equals(reshape(offsets, -1)), selection.place);
  const Tensor positions = wrap(prim::positions(node_of(x, function)->backend, others)) +
                           wrap(bind_one(ir::View{along}, {node_of(offsets, function)}));
  x = wrap(bind_one(ir::Put{}, {node_of(values, function), node_of(positions, function), node_of(x, function)}));
}

}  // namespace wgx
