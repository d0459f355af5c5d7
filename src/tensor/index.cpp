// NumPy's basic indexing, for reading and for writing.
#include <algorithm>

#include "tensor/index.hpp"
#include "tensor/rules.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

void apply_slice(Layout& layout, std::size_t axis, const Slice& slice, std::string_view function) {
  if (slice.step == 0) fail<ArgumentError>(function, "the step of a slice cannot be 0");
  const std::int64_t size = layout.shape[axis];
  const std::int64_t step = std::clamp(slice.step, -max_elements, max_elements);
  const std::int64_t lowest = step > 0 ? 0 : -1;
  const auto bound = [&](std::optional<std::int64_t> given, bool at_low_end) {
    if (!given) return at_low_end ? lowest : lowest + size;
    return std::clamp(*given < 0 ? *given + size : *given, lowest, lowest + size);
  };
  const std::int64_t start = bound(slice.start, step > 0);
  const std::int64_t distance = (bound(slice.stop, step < 0) - start) * (step > 0 ? 1 : -1);
  layout.slice(axis, start, distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0, step);
}

}  // namespace

Layout indexed(Layout layout, const std::vector<Index>& index, std::string_view function) {
  const auto count = [&]<class Entry>(Entry) {
    return static_cast<std::size_t>(
        std::ranges::count_if(index, [](const Index& i) { return std::holds_alternative<Entry>(i.entry()); }));
  };
  const std::size_t used = count(std::int64_t{}) + count(Slice{});
  if (count(ellipsis) > 1) fail<IndexError>(function, "an index can have only one ellipsis");
  if (used > layout.rank()) fail<IndexError>(function, "{} indices are too many for shape {}", used, layout.shape);

  Layout result;
  std::size_t axis = 0;
  const auto keep_axis = [&] {
    result.add_axis(layout.shape[axis], layout.strides[axis]);
    ++axis;
  };
  for (const Index& item : index) {
    if (const auto* position = std::get_if<std::int64_t>(&item.entry())) {
      const std::int64_t size = layout.shape[axis];
      if (*position < -size || *position >= size) {
        fail<IndexError>(function, "index {} is out of range for axis {} of size {}", *position, axis, size);
      }
      layout.slice(axis++, *position < 0 ? *position + size : *position, 1);
    } else if (const auto* slice = std::get_if<Slice>(&item.entry())) {
      apply_slice(layout, axis, *slice, function);
      keep_axis();
    } else if (std::holds_alternative<NewAxis>(item.entry())) {
      result.add_axis(1, 0);
    } else {
      for (std::size_t i = used; i < layout.rank(); ++i) keep_axis();
    }
  }
  while (axis < layout.rank()) keep_axis();
  result.offset = layout.offset;
  return result;
}

NodePtr fitted(const Argument& value, const Tensor& target, const Shape& shape) {
  constexpr std::string_view function = "slice_update";
  const schedule::Node& node = *node_of(target, function);
  if (const Scalar* number = value.number())
    return prim::fill(node.backend, node.dtype, shape, value_as(*number, node.dtype, function));
  Tensor tensor = *value.tensor();
  const Shape given = node_of(tensor, function)->shape;
  require_same_device(node, *node_of(tensor, function), function);
  if (!is_complex(node.dtype) && node.dtype != bool_) require_real(tensor.dtype(), function);
  while (tensor.shape().size() > shape.size() && tensor.shape(0) == 1) tensor = squeeze(tensor, 0);
  if (!broadcasts_to(tensor.shape(), shape))
    fail<ShapeError>(function, "cannot write shape {} over a selection of shape {}", given, shape);
  prim::check(node_of(tensor, function));
  return as_dtype(broadcast(node_of(tensor, function), shape), node.dtype);
}

void assign(Tensor& x, const Layout& window, const std::vector<Index>& index, const Argument& value) {
  if (has_arrays(index)) return assign_by_arrays(x, window, index, value);
  const Layout where = indexed(window, index, "slice_update");
  const NodePtr values = fitted(value, x, where.shape);
  if (where.count() > 0) x = wrap(bind_one(ir::Update{where}, {node_of(x, "slice_update"), values}));
}

Tensor Tensor::index(const std::vector<Index>& index) const {
  if (has_arrays(index)) return index_by_arrays(*this, index);
  return wrap(
      prim::view(node_of(*this, "index"), [&](const Layout& layout) { return indexed(layout, index, "index"); }));
}

void Tensor::assign(const std::vector<Index>& index, const Argument& value) & {
  wgx::assign(*this, Layout::dense(node_of(*this, "slice_update")->shape), index, value);
}

Tensor slice_update(Tensor x, const std::vector<Index>& index, const Argument& value) {
  x.assign(index, value);
  return x;
}

}  // namespace wgx
