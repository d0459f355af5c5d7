#include "casts.hpp"

#include <thread>

namespace native {
namespace {

nb::handle cell_class;
nb::handle tensor_class;

nb::tuple shape_of(const Cell& cell) {
  nb::list sizes;
  for (const std::int64_t size : cell.read().shape()) sizes.append(size);
  return nb::tuple(sizes);
}

void read_into(const wgx::Tensor& x, nb::handle pair) {
  const wgx::detail::HostArray array = to_host_array(pair);
  if (!array.writable || !array.type) throw wgx::ArgumentError("[copy_to] the array cannot be written");
  unlocked([&, type = *array.type] {
    wgx::detail::to_host(x, const_cast<void*>(array.data), array.count, type, "copy_to");
  });
}

wgx::Tensor from_host(nb::handle pair, std::optional<wgx::DType> dtype, const MaybeDevice& device) {
  const wgx::detail::HostArray array = to_host_array(pair);
  if (!array.type || !array.shape) throw wgx::DTypeError("[asarray] a tensor holds numbers, not records");
  return unlocked([&, type = *array.type, shape = *array.shape] {
    return wgx::detail::from_host(array.data, array.count, type, shape, {dtype, device});
  });
}

}  // namespace

const wgx::Tensor& Cell::read() const {
  while (writer != 0) {
    if (writer == PyThread_get_thread_ident())
      throw wgx::ArgumentError("[tensor] it is being changed by the call that led here");
    unlocked([] { std::this_thread::sleep_for(std::chrono::microseconds(20)); });
  }
  return tensor;
}

Cell* cell_of(nb::handle object) {
  const bool is_cell = PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(cell_class.ptr())) != 0;
  return is_cell && nb::inst_ready(object) ? nb::inst_ptr<Cell>(object) : nullptr;
}

nb::object to_python(wgx::Tensor tensor) {
  nb::object object = nb::inst_alloc(tensor_class);
  new (nb::inst_ptr<Cell>(object)) Cell{std::move(tensor)};
  nb::inst_mark_ready(object);
  return object;
}

// It takes all or none, so that two threads cannot each wait for the other's.
Writing::Writing(std::vector<Cell*> cells) : cells_(std::move(cells)) {
  const auto is_taken = [](const Cell* cell) { return cell->writer != 0; };
  for (auto taken = cells_.begin(); (taken = std::ranges::find_if(cells_, is_taken)) != cells_.end();)
    static_cast<void>((*taken)->read());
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
  if (!pair[1].is_none()) array.type = static_cast<wgx::detail::HostType>(nb::cast<int>(pair[1]));
  return array;
}

wgx::Scalar to_scalar(nb::handle number) {
  if (PyBool_Check(number.ptr())) return number.is(Py_True);
  if (PyFloat_Check(number.ptr())) return PyFloat_AS_DOUBLE(number.ptr());
  if (std::int64_t whole = 0; nb::try_cast(number, whole)) return whole;
  if (std::uint64_t whole = 0; nb::try_cast(number, whole)) return whole;
  throw wgx::DTypeError("[wgx] a number must be a bool, a float, or an integer that fits in 64 bits");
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
                       "ndim", [](const Cell& cell) { return cell.read().ndim(); }, "The number of dimensions.")
                   .def_prop_ro(
                       "size", [](const Cell& cell) { return cell.read().size(); }, "The number of elements.")
                   .release();
  module.def("set_tensor_class", [](nb::object type) { tensor_class = type.release(); });
  module.attr("dtype_count") = wgx::detail::dtypes.size();
  nb::list host_types;
  for (const wgx::detail::DTypeInfo& row : wgx::detail::dtype_table) host_types.append(std::string(row.name));
  module.attr("host_types") = host_types;
  module.def("dtype_of", &wgx::Tensor::dtype);
  module.def("device_of", &wgx::Tensor::device);
  module.def("to_string", [](const wgx::Tensor& x) { return wgx::to_string(x); }, WithoutGil());
  module.def("to_device", wgx::to_device, WithoutGil());
  module.def("read_into", read_into);
  module.def("from_host", from_host, nb::arg(), nb::arg().none(), nb::arg().none());
}

}  // namespace native
