#include "tensor/index_arrays.hpp"

#include <algorithm>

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

void require_mask_at(const Tensor& mask, const Shape& shape, std::size_t axis) {
  const Shape sizes = mask.shape();
  if (axis + sizes.size() > shape.size() || !std::equal(sizes.begin(), sizes.end(), shape.begin() + axis))
    fail<IndexError>(function, "a mask of shape {} does not match shape {} from axis {}", sizes, shape, axis);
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
    const std::int64_t size = is_mask ? array.size() : shape[first];
    for (int axis = first; axis < first + Selection::covered(array); ++axis) merged.push_back(axis);
    if (is_mask) {
      require_mask_at(array, shape, first);
      if (selection.is_one_mask() && array.ndim() == view.ndim()) return masked_select(view, array);
      array = nonzero(reshape(array, size))[0];
    } else if (selection.arrays.size() > 1) {
      array = take(arange(size, {.device = x.device()}), array, 0);  // It checks them, and counts from the end.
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

// For each of `count` places, 1 more than the number of the last position that names it, or 0.
Tensor last_writers(const Tensor& positions, std::int64_t count, bool may_repeat) {
  const Tensor none = zeros(count, {int32, positions.device()});
  if (!may_repeat) return scatter_add(none, positions, arange(1, positions.size() + 1, {.device = none.device()}));
  const Tensor order = argsort(positions);
  const Tensor sorted = take(positions, order);
  const Tensor next = pad(sorted.index({Slice{1}}), {{0, 1}}, {.constant_values = -1});
  return scatter_add(none, sorted, where(sorted != next, order + 1, 0));
}

}  // namespace

bool has_arrays(const std::vector<Index>& index) { return std::ranges::any_of(index, is<Tensor>); }

Tensor index_by_arrays(const Tensor& x, const std::vector<Index>& index) { return selected(x, {index, x.shape()}); }

void assign_by_arrays(Tensor& x, const std::vector<Index>& index, const Argument& value) {
  const Selection selection(index, x.shape());
  const Tensor given =
      asarray(value, {x.dtype(), value.number() != nullptr ? std::optional(x.device()) : std::nullopt});
  if (index.size() == 1 && selection.is_one_mask() && given.ndim() == 0) {
    const Tensor& mask = selection.arrays[0];
    require_mask_at(mask, x.shape(), 0);
    Shape shape = mask.shape();
    while (std::ssize(shape) < x.ndim()) shape.push_back(1);
    x = masked_fill(x, reshape(mask, shape), given);
    return;
  }
  const Tensor positions = selected(reshape(arange(x.size(), {.device = x.device()}), x.shape()), selection);
  // A bad index must not cost x its values.
  wgx::bind(ir::Compute{.checks_indices = true}, {node_of(positions, function)});
  Tensor values = zeros_like(positions, {x.dtype()});
  values.assign({}, given);
  if (positions.size() == 0) return;
  const Tensor writers = reshape(last_writers(reshape(positions, -1), x.size(), !selection.is_one_mask()), x.shape());
  x = contiguous(where(writers > 0, take(values, writers - 1), x));
}

}  // namespace wgx
