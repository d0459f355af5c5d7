// The tensor functions, indexing, formulas and files.
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include <wgx/detail/dynamic.hpp>

#include "casts.hpp"

namespace native {
namespace {

using wgx::detail::Value;

using wgx::detail::Form;

// Python's, for what is not yet a value: convert(object, form, device).
nb::handle convert;

const std::vector<wgx::detail::Signature>& signatures() {
  static const auto* const all = new auto(wgx::detail::signatures());
  return *all;
}

char letter_of(Form form) { return static_cast<char>(form); }

Value to_value(nb::handle object, Form form, const wgx::Device& device, int depth = 0);

std::optional<Value> as_it_is(nb::handle object, Form form, const wgx::Device& device, int depth) {
  PyObject* const raw = object.ptr();
  if (object.is_none()) return wgx::detail::None{};
  if (PyBool_Check(raw)) return raw == Py_True;
  if (PyFloat_CheckExact(raw)) return PyFloat_AS_DOUBLE(raw);
  if (PyLong_CheckExact(raw)) {
    if (std::int64_t whole = 0; nb::try_cast(object, whole)) return wgx::detail::WideInteger{whole};
    static_cast<void>(to_scalar(object));
    return wgx::detail::WideInteger{nb::cast<std::uint64_t>(object)};
  }
  if (const Cell* cell = cell_of(object); cell != nullptr && form != Form::plain) return cell->read();
  if (form == Form::array) return {};
  if (PyUnicode_Check(raw)) return nb::cast<std::string>(object);
  if (raw == Py_Ellipsis) return wgx::ellipsis;
  if (PySlice_Check(raw)) {
    Py_ssize_t start = 0;
    Py_ssize_t stop = 0;
    Py_ssize_t step = 0;
    if (PySlice_Unpack(raw, &start, &stop, &step) != 0) throw nb::python_error();
    return wgx::Slice{start, stop, step};
  }
  if (form == Form::index ? !PyTuple_Check(raw) || depth > 0 : !PyTuple_Check(raw) && !PyList_Check(raw)) return {};
  if (depth > wgx::max_ndim) throw wgx::LimitError("[wgx] a list is nested deeper than the limit of 8");
  std::vector<Value> items;
  items.reserve(nb::len(object));
  for (const nb::handle item : object) items.push_back(to_value(item, form, device, depth + 1));
  return wgx::detail::Sequence(std::move(items), true);
}

Value to_value(nb::handle object, Form form, const wgx::Device& device, int depth) {
  // NumPy has many ways to spell a dtype.
  const bool is_dtype = form == Form::dtype && !object.is_none();
  if (std::optional<Value> value = is_dtype ? std::nullopt : as_it_is(object, form, device, depth))
    return *std::move(value);
  const nb::object simpler = convert(object, letter_of(form), wgx::Device(device));
  if (std::optional<Value> value = as_it_is(simpler, form, device, depth)) return *std::move(value);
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
  const std::vector<wgx::detail::Parameter>& parameters = signatures().at(function).parameters;
  MaybeDevice found = asked;
  for (std::size_t i = 0; i < arguments.size() && !found; ++i) {
    const Form form = parameters.at(i).type.form;
    const bool has_first = form == Form::arrays && nb::len(nb::handle(arguments[i])) > 0;
    const Cell* cell = form == Form::array ? cell_of(arguments[i])
                       : has_first         ? cell_of(nb::object(arguments[i][0]))
                                           : nullptr;
    if (cell != nullptr) found = cell->read().device();
  }
  const wgx::Device device = found ? *found : unlocked(wgx::default_device);
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (const nb::handle argument : arguments)
    values.push_back(to_value(argument, parameters.at(values.size()).type.form, device));
  return from_value(unlocked([&] { return wgx::detail::call(function, values, device); }));
}

wgx::Tensor get_item(const wgx::Tensor& x, nb::handle key) {
  const Value where = to_value(key, Form::index, x.device());
  return unlocked([&] { return wgx::detail::get_item(x, where); });
}

void set_item(Cell& cell, nb::handle key, nb::handle object) {
  const wgx::Device device = cell.read().device();
  const Value where = to_value(key, Form::index, device);
  const Value value = to_value(object, Form::array, device);
  const Writing writing({&cell});
  unlocked([&] { wgx::detail::set_item(cell.tensor, where, value); });
}

void update(Cell& cell, const std::string& function, nb::handle object) {
  const Value value = to_value(object, Form::array, cell.read().device());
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

nb::list list_signatures() {
  nb::list all;
  for (const wgx::detail::Signature& signature : signatures()) {
    nb::list parameters;
    for (const auto& [name, value, type] : signature.parameters)
      parameters.append(nb::make_tuple(name, value, type.annotation, letter_of(type.form)));
    all.append(
        nb::make_tuple(signature.name, signature.summary, parameters, signature.shared, signature.result_annotation));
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
  module.def("set_conversion", [](nb::object function) { convert = function.release(); });
  module.def("signatures", list_signatures);
  module.def("call", call, nb::arg(), any, nb::arg());
  module.def("compute", [](const Tensors& tensors) { wgx::compute(tensors); }, WithoutGil());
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
