#include "formula/indexing.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "wgx/make.hpp"
#include "wgx/mask.hpp"
#include "wgx/take.hpp"
#include "wgx/views.hpp"

namespace wgx::formula {
namespace {

std::vector<Converter> entries_of(const Converter& index) {
  const auto* sequence = index.value().as<Sequence>();
  return sequence != nullptr && sequence->is_tuple ? index.items() : std::vector{index};
}

bool is_array(const Converter& entry) {
  return entry.value().as<Tensor>() != nullptr || entry.value().as<Sequence>() != nullptr;
}
bool is_integer(const Converter& entry) { return entry.value().as<Integer>() != nullptr; }

void require_mask_at(const Tensor& mask, const Shape& shape, std::size_t axis) {
  const Shape sizes = mask.shape();
  if (axis + sizes.size() > shape.size() || !std::equal(sizes.begin(), sizes.end(), shape.begin() + axis)) {
    fail<IndexError>("index", "a mask of shape {} does not match shape {} from axis {}", sizes, shape, axis);
  }
}

Tensor masked_from(const Tensor& x, const Tensor& mask, std::size_t axis) {
  const Shape shape = x.shape();
  require_mask_at(mask, shape, axis);
  if (mask.ndim() == x.ndim()) return masked_select(x, mask);
  Shape merged = std::span(shape.begin(), axis);
  merged.push_back(mask.size());
  for (std::size_t i = axis + mask.ndim(); i < shape.size(); ++i) merged.push_back(shape[i]);
  return take(reshape(x, merged), nonzero(reshape(mask, mask.size()))[0], static_cast<int>(axis));
}

}  // namespace

Tensor indexed(const Tensor& x, const Converter& index) {
  const std::vector<Converter> entries = entries_of(index);
  const auto found = std::ranges::find_if(entries, is_array);
  if (found == entries.end()) return x.index(index.index());
  if (std::any_of(found + 1, entries.end(), is_array)) {
    fail<IndexError>("index", "an index can hold only one tensor or list; use take_along_axis, or index twice");
  }
  // NumPy would move the array's axes to the front.
  const auto after = std::find_if_not(found + 1, entries.end(), is_integer);
  const auto before = std::find_if_not(std::make_reverse_iterator(found), entries.rend(), is_integer);
  if (std::any_of(after, entries.end(), is_integer) || std::any_of(before, entries.rend(), is_integer)) {
    fail<IndexError>("index", "an integer cannot stand apart from a tensor or list in an index; index twice");
  }

  // First the rest of the index, which leaves the array's axes whole.
  const Tensor array = found->tensor();
  const int covered = array.dtype() == bool_ ? array.ndim() : 1;
  std::vector<Index> basic;
  std::array<int, 2> made{};  // Axes of the result, before and after the array's.
  bool counts_from_end = false;
  for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
    if (entry == found) {
      basic.insert(basic.end(), covered, Slice{});
      continue;
    }
    basic.push_back(entry->index().at(0));
    counts_from_end = counts_from_end || (entry < found && entry->value().as<Ellipsis>() != nullptr);
    made[entry < found ? 0 : 1] += is_integer(*entry) ? 0 : 1;
  }
  const Tensor view = x.index(basic);
  const int axis = counts_from_end ? view.ndim() - made[1] - covered : made[0];
  return array.dtype() == bool_ ? masked_from(view, array, axis) : take(view, array, axis);
}

void assign_indexed(Tensor& x, const Converter& index, const Argument& value) {
  const std::vector<Converter> entries = entries_of(index);
  if (std::ranges::none_of(entries, is_array)) return x.assign(index.index(), value);
  const Tensor mask = entries.size() == 1 ? entries[0].tensor() : x;
  if (entries.size() != 1 || mask.dtype() != bool_ || (value.tensor() != nullptr && value.tensor()->ndim() > 0)) {
    fail<IndexError>(
        "index",
        "of indices that hold a tensor, only x[mask] can be assigned to, and only one value; use where or scatter_add");
  }
  require_mask_at(mask, x.shape(), 0);
  Shape shape = mask.shape();
  while (std::ssize(shape) < x.ndim()) shape.push_back(1);
  x = masked_fill(x, reshape(mask, shape), value);
}

}  // namespace wgx::formula
