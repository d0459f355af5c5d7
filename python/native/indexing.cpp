// Indexing, and writing to tensors and through their views.
#include <algorithm>

#include "order.hpp"
#include "tracing.hpp"

namespace native {
namespace {

using wgx::detail::Form;
using wgx::detail::Value;

// An index. As in NumPy, an integer scalar in it counts as an integer.
struct Key {
  Key(nb::handle given, const Cell& cell, bool is_written) {
    const nb::tuple entries = nb::isinstance<nb::tuple>(given) ? nb::borrow<nb::tuple>(given) : nb::make_tuple(given);
    const wgx::Device device = cell.base_tensor().device();
    std::vector<Value> values;
    std::vector<std::size_t> scalars;
    std::size_t integers = 0;
    for (const nb::handle entry : entries) {
      const Cell* inner = cell_of(entry);
      if (inner != nullptr && inner->is_scalar && inner->base_tensor().dtype() != wgx::bool_ &&
          !wgx::is_floating(inner->base_tensor().dtype()))
        scalars.push_back(values.size());
      values.push_back(to_value(entry, Form::index, device, 1));
      integers += values.back().as<wgx::detail::WideInteger>() != nullptr ? 1 : 0;
    }
    is_one_element = integers + scalars.size() == values.size() && values.size() == cell.shape().size();
    // That takes a wait, which one element can do without: it is a copy either way.
    if (is_one_element || (is_written && Tracing::current != nullptr)) scalars.clear();
    if (!scalars.empty() && Tracing::current != nullptr) {
      throw wgx::ArgumentError(
          "[index] a scalar picks a view by its value, and has no value while a compiled function is traced; index "
          "with wgx.array(scalar), which picks a copy");
    }
    for (const std::size_t i : scalars)
      values[i] =
          wgx::detail::WideInteger{unlocked([&] { return std::get<wgx::Tensor>(values[i]).item<std::int64_t>(); })};
    value = wgx::detail::Sequence(std::move(values), true);
  }

  Value value;
  bool is_one_element = false;
};

std::optional<Window> window_at(const Cell& cell, const Key& key) {
  return unlocked([&, base = cell.base_tensor(), window = cell.window()] {
    return wgx::detail::index_window(base, window, key.value);
  });
}

nb::object get_item(nb::handle x, nb::handle index) {
  Cell& cell = nb::cast<Cell&>(x);
  const Key key(index, cell, false);
  if (!key.is_one_element) apply_order(cell);
  const std::optional<Window> window = window_at(cell, key);
  if (window && !key.is_one_element && !cell.is_scalar) return make_view(x, *window);
  const wgx::Tensor source = window ? cell.base_tensor() : cell.read();
  const wgx::Tensor result = as_numpy([&] {
    return window ? wgx::detail::copy_of(wgx::detail::read_window(source, *window))
                  : wgx::detail::get_item(source, key.value);
  });
  return to_python(result, result.ndim() == 0);
}

// What is about to be written to `target`. If it is a view of the same base, it must not keep that from being written
// in place.
Value value_for(Cell& target, std::string_view function, nb::handle given) {
  if (target.is_read_only)
    throw wgx::ArgumentError("[write] this view is read-only, as it is in NumPy; write to a copy()");
  nb::object object = nb::borrow(given);
  if (Tracing::current != nullptr)
    object = Tracing::current->without_floats(function, nb::make_tuple(nb::find(target), given))[1];
  Cell* source = cell_of(object);
  if (source == nullptr || &source->base() != &target.base())
    return to_value(object, Form::array, target.base_tensor().device());
  return unlocked([x = source->read()] { return wgx::detail::copy_of(x); });
}

void set_item(Cell& cell, nb::handle index, nb::handle object) {
  // The array API has no scalars, and libraries that follow it mend a 0-d result with a mask.
  const Cell* mask = cell_of(index);
  if (cell.is_scalar && (mask == nullptr || mask->base_tensor().dtype() != wgx::bool_))
    throw wgx::ArgumentError("[write] a scalar cannot be changed; make an array of it with array()");
  const Key key(index, cell, true);
  // `x[1:] += 1` ends by assigning the view to itself.
  Cell* source = cell_of(object);
  if (source != nullptr && source->owner && &source->base() == &cell.base() && !cell.is_read_only &&
      window_at(cell, key) == source->window())
    return;
  const Value value = value_for(cell, "assign", object);
  if (const auto* x = value.as<wgx::Tensor>(); x != nullptr && source != nullptr && source->is_scalar)
    as_numpy([&, dtype = cell.base_tensor().dtype()] { wgx::detail::check_scalar(*x, dtype); });
  const Window window = cell.window();
  wgx::Tensor& base = cell.base().own();
  const Writing writing({&cell.base()});
  as_numpy([&] { wgx::detail::set_item(base, window, key.value, value); });
}

// False, with nothing done, for a scalar.
bool update(Cell& cell, const std::string& function, nb::handle object) {
  if (cell.is_scalar) return false;
  const Value value = value_for(cell, function, object);
  const Window window = cell.window();
  wgx::Tensor& base = cell.base().own();
  const Writing writing({&cell.base()});
  as_numpy([&] { wgx::detail::update(base, window, function, value); });
  return true;
}

// Of complex numbers that are no scalar.
nb::object part(nb::handle z, bool imaginary) {
  Cell& cell = nb::cast<Cell&>(z);
  apply_order(cell);
  Window window = cell.window();
  window.part = imaginary ? Window::Part::imag : Window::Part::real;
  return make_view(z, window);
}

// A view from the same first element, each of whose axes steps along some of those of x at once.
nb::object restride(nb::handle x, const std::vector<Sizes>& axes) {
  Cell& cell = nb::cast<Cell&>(x);
  apply_order(cell);
  const Window whole = cell.window();
  Window window{.offset = whole.offset, .part = whole.part};
  for (const Sizes& together : axes) {
    window.shape.push_back(whole.shape[together.at(0)]);
    std::int64_t stride = 0;
    for (const std::int64_t axis : together) stride += whole.strides[axis];
    window.strides.push_back(stride);
  }
  return make_view(x, window);
}

}  // namespace

void bind_indexing(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("get_item", get_item, nb::arg(), any);
  module.def("set_item", set_item, nb::arg(), any, any);
  module.def("update", update, nb::arg(), nb::arg(), any);
  module.def("part", part);
  module.def("restride", restride);
}

}  // namespace native
