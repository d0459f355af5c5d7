// The tensor functions, indexing, formulas and files.
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include <wgx/detail/dynamic.hpp>

#include "casts.hpp"

namespace native {
namespace {

using wgx::detail::Value;

// What a parameter takes: see _convert.py.
enum Kind : char { array = 'a', plain = 'p', index = 'i' };

// Python's, for what is not yet a value: convert(object, kind, device).
nb::handle convert;
// For each function, its parameters' kinds.
std::vector<std::string> kinds;

Value to_value(nb::handle object, char kind, const wgx::Device& device, int depth = 0);

std::optional<Value> as_it_is(nb::handle object, char kind, const wgx::Device& device, int depth) {
  PyObject* const raw = object.ptr();
  if (object.is_none()) return wgx::detail::None{};
  if (PyBool_Check(raw)) return raw == Py_True;
  if (PyFloat_CheckExact(raw)) return PyFloat_AS_DOUBLE(raw);
  if (PyLong_CheckExact(raw)) {
    if (std::int64_t whole = 0; nb::try_cast(object, whole)) return wgx::detail::WideInteger{whole};
    static_cast<void>(to_scalar(object));
    return wgx::detail::WideInteger{nb::cast<std::uint64_t>(object)};
  }
  // Inside a plain list, tensors are those of concat.
  if (const Cell* cell = cell_of(object); cell != nullptr && (kind != plain || (depth > 0 && cell->read().ndim() > 0)))
    return cell->read();
  if (kind == array) return {};
  if (PyUnicode_Check(raw)) return nb::cast<std::string>(object);
  if (raw == Py_Ellipsis) return wgx::ellipsis;
  if (PySlice_Check(raw)) {
    Py_ssize_t start = 0;
    Py_ssize_t stop = 0;
    Py_ssize_t step = 0;
    if (PySlice_Unpack(raw, &start, &stop, &step) != 0) throw nb::python_error();
    return wgx::Slice{start, stop, step};
  }
  if (kind == index ? !PyTuple_Check(raw) || depth > 0 : !PyTuple_Check(raw) && !PyList_Check(raw)) return {};
  if (depth > wgx::max_ndim) throw wgx::LimitError("[wgx] a list is nested deeper than the limit of 8");
  std::vector<Value> items;
  items.reserve(nb::len(object));
  for (const nb::handle item : object) items.push_back(to_value(item, kind, device, depth + 1));
  return wgx::detail::Sequence(std::move(items), true);
}

Value to_value(nb::handle object, char kind, const wgx::Device& device, int depth) {
  if (std::optional<Value> value = as_it_is(object, kind, device, depth)) return *std::move(value);
  const nb::object simpler = convert(object, nb::str(&kind, 1), wgx::Device(device));
  if (std::optional<Value> value = as_it_is(simpler, kind, device, depth)) return *std::move(value);
  throw wgx::ArgumentError(std::string("[wgx] an argument cannot be ").append(nb::inst_name(object).c_str()));
}

nb::object from_value(const Value& value) {
  if (const auto* tensor = value.as<wgx::Tensor>()) return to_python(*tensor);
  nb::list items;
  for (const Value& item : *std::get<wgx::detail::Sequence>(value).items) items.append(from_value(item));
  return nb::tuple(items);
}

// call(function, device, *arguments). With None, the device is that of the first tensor, or else the default.
nb::object call(std::size_t function, const MaybeDevice& asked, const nb::args& arguments) {
  const std::string& kind = kinds.at(function);
  MaybeDevice found = asked;
  for (std::size_t i = 0; i < arguments.size() && !found; ++i) {
    const Cell* cell = kind.at(i) == array ? cell_of(arguments[i]) : nullptr;
    if (cell != nullptr) found = cell->read().device();
  }
  const wgx::Device device = found ? *found : unlocked(wgx::default_device);
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (const nb::handle argument : arguments) values.push_back(to_value(argument, kind.at(values.size()), device));
  return from_value(unlocked([&] { return wgx::detail::call(function, values, device); }));
}

// join(function, tensors, axis), for concat and stack.
nb::object join(std::size_t function, const std::vector<wgx::Tensor>& tensors, nb::handle axis) {
  const wgx::Device device = tensors.empty() ? unlocked(wgx::default_device) : tensors[0].device();
  const std::vector<Value> values{wgx::detail::Sequence({tensors.begin(), tensors.end()}, false),
                                  to_value(axis, plain, device)};
  return from_value(unlocked([&] { return wgx::detail::call(function, values, device); }));
}

wgx::Tensor get_item(const wgx::Tensor& x, nb::handle key) {
  const Value where = to_value(key, index, x.device());
  return unlocked([&] { return wgx::detail::get_item(x, where); });
}

void set_item(Cell& cell, nb::handle key, nb::handle object) {
  const wgx::Device device = cell.read().device();
  const Value where = to_value(key, index, device);
  const Value value = to_value(object, array, device);
  const Writing writing({&cell});
  unlocked([&] { wgx::detail::set_item(cell.tensor, where, value); });
}

void update(Cell& cell, const std::string& function, nb::handle object) {
  const Value value = to_value(object, array, cell.read().device());
  const Writing writing({&cell});
  unlocked([&] { wgx::detail::update(cell.tensor, function, value); });
}

wgx::Argument to_argument(nb::handle object) {
  const Cell* cell = cell_of(object);
  return cell != nullptr ? wgx::Argument(cell->read()) : wgx::Argument(to_scalar(object));
}

std::vector<wgx::Tensor> evaluate(const std::string& formula, const nb::dict& given) {
  std::map<std::string, wgx::Argument> values;
  for (const auto [name, value] : given) values.emplace(nb::cast<std::string>(name), to_argument(value));
  return unlocked([&] { return wgx::eval_all(formula, values); });
}

wgx::Tensor map_function(const std::vector<wgx::Tensor>& inputs, nb::handle body) {
  return unlocked(
      [&] { return wgx::detail::map(inputs, [&] { return locked([&] { return to_argument(body()); }); }); });
}

nb::list list_functions() {
  nb::list all;
  for (const wgx::FunctionInfo& function : wgx::functions()) {
    nb::dict parameters;
    for (const auto& [name, value] : function.parameters) parameters[name.c_str()] = value;
    all.append(nb::make_tuple(function.name, function.family, parameters, function.summary));
  }
  return all;
}

// NumPy has no bfloat16.
wgx::Tensor from_bfloat16(const nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>& given, const MaybeDevice& device) {
  if (given.dtype() != nb::dlpack::dtype{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Bfloat), 16, 1})
    throw nb::type_error("not bfloat16");
  const wgx::Shape shape = std::span(given.shape_ptr(), given.ndim());
  return unlocked([&] {
    return wgx::detail::from_host(given.data(), given.size(), wgx::detail::HostType::bfloat16, shape,
                                  {.device = device});
  });
}

}  // namespace

void bind_functions(nb::module_& module) {
  using Path = std::filesystem::path;
  using Tensors = std::vector<wgx::Tensor>;
  const auto any = nb::arg().none();
  module.def("set_conversions", [](nb::object function, std::vector<std::string> all_kinds) {
    convert = function.release();
    kinds = std::move(all_kinds);
  });
  module.def("functions", list_functions);
  module.def("call", call, nb::arg(), any, nb::arg());
  module.def("join", join, nb::arg(), nb::arg(), any);
  module.def("get_item", get_item, nb::arg(), any);
  module.def("set_item", set_item, nb::arg(), any, any);
  module.def("update", update, nb::arg(), nb::arg(), any);
  module.def("eval", evaluate);
  module.def("map_function", map_function);
  module.def(
      "map_formula",
      [](const Tensors& inputs, const std::string& formula) { return wgx::map(inputs, std::string_view(formula)); },
      WithoutGil());
  module.def(
      "map_wgsl",
      [](const Tensors& inputs, const std::string& text, std::optional<wgx::DType> dtype) {
        return wgx::map(inputs, wgx::Wgsl{text, dtype});
      },
      nb::arg(), nb::arg(), any, WithoutGil());
  module.def("from_bfloat16", from_bfloat16, nb::arg(), any);
  module.def(
      "load",
      [](const Path& path, const std::optional<std::string>& key, const MaybeDevice& device) {
        return key ? wgx::load(path, *key, {device}) : wgx::load(path, {device});
      },
      nb::arg(), any, any, WithoutGil());
  module.def(
      "load_all", [](const Path& path, const MaybeDevice& device) { return wgx::load_all(path, {device}); }, nb::arg(),
      any, WithoutGil());
  module.def("save", nb::overload_cast<const Path&, const wgx::Tensor&>(wgx::save), WithoutGil());
  module.def("save_all", nb::overload_cast<const Path&, const std::map<std::string, wgx::Tensor>&>(wgx::save),
             WithoutGil());
}

}  // namespace native
