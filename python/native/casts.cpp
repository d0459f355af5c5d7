#include "casts.hpp"

#include <numeric>
#include <thread>

#include "order.hpp"
#include "tracing.hpp"

namespace native {
namespace {

nb::handle cell_class;
nb::handle tensor_class;

nb::tuple shape_of(const Cell& cell) {
  const wgx::Shape shape = cell.shape();
  auto sizes = nb::steal<nb::tuple>(PyTuple_New(std::ssize(shape)));
  if (!sizes.is_valid()) throw nb::python_error();
  for (Py_ssize_t i = 0; i < std::ssize(shape); ++i)
    PyTuple_SET_ITEM(sizes.ptr(), i, nb::int_(shape[i]).release().ptr());
  return sizes;
}

wgx::DType dtype_of(const Cell& cell) {
  const wgx::DType dtype = cell.base_tensor().dtype();
  if (!cell.owner || cell.own_window->part == Window::Part::whole) return dtype;
  return dtype == wgx::complex64 ? wgx::float32 : wgx::float64;
}

// It shares memory with a whole tensor until one of the two is written.
nb::object copy(const Cell& cell, bool is_scalar) {
  const wgx::Tensor x = cell.read();
  return to_python(cell.owner ? unlocked([&] { return wgx::detail::copy_of(x); }) : x, is_scalar);
}

void read_into(const wgx::Tensor& x, nb::handle pair) {
  const wgx::detail::HostArray array = to_host_array(pair);
  if (!array.writable || !array.type) throw wgx::ArgumentError("[copy_to] the array cannot be written");
  unlocked([&, type = *array.type] {
    wgx::detail::to_host(x, const_cast<void*>(array.data), array.count, type, "copy_to");
  });
}

// The further arguments are numpy.empty, and NumPy's dtypes by number.
nb::object to_numpy(const Cell& cell, nb::handle empty, const nb::list& dtypes) {
  const wgx::Tensor x = cell.read();
  nb::object array = empty(shape_of(cell), dtypes[static_cast<std::size_t>(x.dtype())]);
  Py_buffer view;
  if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_WRITABLE) != 0) throw nb::python_error();
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> held(&view, PyBuffer_Release);
  unlocked([&] { wgx::detail::to_host(x, view.buf, x.size(), x.dtype(), "copy_to"); });
  return array;
}

wgx::Tensor from_host(nb::handle pair, std::optional<wgx::DType> dtype, const MaybeDevice& device) {
  const wgx::detail::HostArray array = to_host_array(pair);
  if (!array.type || !array.shape) throw wgx::DTypeError("[asarray] a tensor holds numbers, not records");
  return unlocked([&, type = *array.type, shape = *array.shape] {
    return wgx::detail::from_host(array.data, array.count, type, shape, {dtype, device});
  });
}

}  // namespace

Cell& Cell::base() {
  // What stands for it in a trace must stay its base.
  if (order && Tracing::captures(*this)) apply_order(*this);
  return owner ? *nb::inst_ptr<Cell>(owner) : *this;
}

wgx::Tensor& Cell::own() { return Tracing::current != nullptr ? Tracing::current->tensor_of(*this) : tensor; }

const wgx::Tensor& Cell::base_tensor() const {
  while (writer != 0) {
    if (writer == PyThread_get_thread_ident())
      throw wgx::ArgumentError("[tensor] it is being changed by the call that led here");
    unlocked([] { std::this_thread::sleep_for(std::chrono::microseconds(20)); });
  }
  Cell& holder = const_cast<Cell*>(this)->base();
  return &holder == this ? holder.own() : holder.base_tensor();
}

Window Cell::window() const {
  const wgx::Tensor& base = base_tensor();
  return owner ? *own_window : Window::of_all(base.shape());
}

wgx::Shape Cell::shape() const {
  const wgx::Tensor& base = base_tensor();
  return owner ? own_window->shape : base.shape();
}

wgx::Tensor Cell::read() const {
  wgx::Tensor base = base_tensor();
  if (!owner) return base;
  return unlocked([&] { return wgx::detail::read_window(base, *own_window); });
}

Cell* cell_of(nb::handle object) {
  const bool is_cell = PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(cell_class.ptr())) != 0;
  return is_cell && nb::inst_ready(object) ? nb::inst_ptr<Cell>(object) : nullptr;
}

nb::object to_python(wgx::Tensor tensor, bool is_scalar) {
  nb::object object = nb::inst_alloc(tensor_class);
  new (nb::inst_ptr<Cell>(object)) Cell{.tensor = std::move(tensor), .is_scalar = is_scalar};
  nb::inst_mark_ready(object);
  if (Tracing::current != nullptr) Tracing::current->note_birth(object);
  return object;
}

nb::tuple place_of(const Window& window) {
  const auto list = [](const wgx::Shape& sizes) { return Sizes(sizes.begin(), sizes.end()); };
  return nb::make_tuple(list(window.shape), window.offset, list(window.strides), static_cast<int>(window.part));
}

nb::object make_view(nb::handle parent, const Window& window, bool is_read_only) {
  nb::object object = to_python({});
  const Cell& above = *cell_of(parent);
  Cell& view = *cell_of(object);
  view.owner = above.owner ? above.owner : nb::borrow(parent);
  view.own_window = std::make_unique<const Window>(window);
  view.is_read_only = is_read_only || above.is_read_only;
  return object;
}

// It takes all or none, so that two threads cannot each wait for the other's.
Writing::Writing(std::vector<Cell*> cells) : cells_(std::move(cells)) {
  const auto is_taken = [](const Cell* cell) { return cell->writer != 0; };
  for (auto taken = cells_.begin(); (taken = std::ranges::find_if(cells_, is_taken)) != cells_.end();)
    static_cast<void>((*taken)->base_tensor());
  for (Cell* cell : cells_) cell->writer = PyThread_get_thread_ident();
}

Writing::~Writing() {
  for (Cell* cell : cells_) cell->writer = 0;
}

wgx::detail::HostArray to_host_array(nb::handle pair) {
  auto view = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(nb::object(pair[0]).ptr(), view.get(), PyBUF_ND) != 0) throw nb::python_error();
  const std::shared_ptr<Py_buffer> owner(view.release(), [](Py_buffer* held) {
    const Locked guard;
    PyBuffer_Release(held);
    delete held;
  });
  const auto item_bytes = static_cast<std::size_t>(std::max<Py_ssize_t>(owner->itemsize, 1));
  wgx::detail::HostArray array{owner->buf, owner->len / item_bytes, item_bytes,
                               {},         owner->readonly == 0,    std::span(owner->shape, owner->ndim),
                               owner};
  if (!pair[1].is_none()) array.type = static_cast<wgx::DType>(nb::cast<int>(pair[1]));
  return array;
}

wgx::Scalar to_scalar(nb::handle number) {
  if (PyBool_Check(number.ptr())) return number.is(Py_True);
  if (PyFloat_Check(number.ptr())) return PyFloat_AS_DOUBLE(number.ptr());
  if (std::int64_t whole = 0; nb::try_cast(number, whole)) return whole;
  if (std::uint64_t whole = 0; nb::try_cast(number, whole)) return whole;
  if (PyComplex_Check(number.ptr()))
    return std::complex(PyComplex_RealAsDouble(number.ptr()), PyComplex_ImagAsDouble(number.ptr()));
  const double nearest = PyLong_AsDouble(number.ptr());
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return wgx::Scalar::huge_integer(nearest);
}

wgx::Input to_input(nb::handle object) {
  if (const Cell* cell = cell_of(object)) return cell->read();
  if (nb::isinstance<nb::tuple>(object)) return wgx::Input(to_host_array(object));
  if (!nb::isinstance<nb::list>(object)) return to_scalar(object);
  std::vector<wgx::Scalar> numbers;
  numbers.reserve(nb::len(object));
  for (const nb::handle number : object) numbers.push_back(to_scalar(number));
  return numbers;
}

wgx::Inputs to_inputs(const nb::dict& values) {
  wgx::Inputs inputs;
  for (const auto [name, value] : values) inputs.emplace(nb::cast<std::string>(name), to_input(value));
  return inputs;
}

void bind_tensor(nb::module_& module) {
  cell_class = nb::class_<Cell>(module, "Cell")
                   .def_prop_ro("shape", shape_of, "The size of each dimension.")
                   .def_prop_ro(
                       "ndim", [](const Cell& cell) { return cell.shape().size(); }, "The number of dimensions.")
                   .def_prop_ro(
                       "size",
                       [](const Cell& cell) {
                         const wgx::Shape shape = cell.shape();
                         return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
                       },
                       "The number of elements.")
                   .def_prop_ro(
                       "base", [](const Cell& cell) { return cell.owner ? cell.owner : nb::none(); },
                       "The tensor that it is a view of, or None.")
                   .release();
  module.def("set_tensor_class", [](nb::object type) { tensor_class = type.release(); });
  nb::list names;
  for (const wgx::detail::DTypeInfo& row : wgx::detail::dtype_table) names.append(std::string(row.name));
  module.attr("dtype_names") = names;
  module.def("set_wide_defaults", [](bool wide) {
    has_wide_defaults = wide;
    ++defaults_version;
  });
  module.def("has_wide_defaults", [] { return has_wide_defaults; });
  module.def("dtype_of", dtype_of);
  module.def("device_of", [](const Cell& cell) { return cell.base_tensor().device(); });
  module.def("is_scalar", [](const Cell& cell) { return cell.is_scalar; });
  module.def("is_dense", [](const Cell& cell) { return !cell.order && cell.window().is_dense(); });
  module.def("strides_of", [](const Cell& cell) {
    const wgx::Shape strides = strides_of(cell);
    return Sizes(strides.begin(), strides.end());
  });
  module.def("place_of", [](const Cell& cell) { return place_of(cell.window()); });
  module.def("order_like", [](Cell& cell, const Sizes& strides) { order_like(cell, std::array{wgx::Shape(strides)}); });
  module.def("copy", copy);
  module.def("to_string", [](const wgx::Tensor& x) { return wgx::to_string(x); }, WithoutGil());
  module.def("to_device", wgx::to_device, WithoutGil());
  module.def("read_into", read_into);
  module.def("to_numpy", to_numpy);
  module.def("from_host", from_host, nb::arg(), nb::arg().none(), nb::arg().none());
}

}  // namespace native
