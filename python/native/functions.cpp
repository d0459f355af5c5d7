// The tensor functions, formulas and files.
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include <wgx/detail/dynamic.hpp>

#include "order.hpp"
#include "tracing.hpp"

namespace native {
namespace {

using wgx::detail::Value;

using wgx::detail::Form;

// Python's, for what is not yet a value: convert(object, form, device).
nb::handle convert;
// And its with_digits_for(list, arguments).
nb::handle with_digits_for;

const std::vector<wgx::detail::Signature>& signatures() {
  static const auto* const all = new auto(wgx::detail::signatures());
  return *all;
}

// See order.hpp.
bool keeps_order(std::size_t function) {
  static const auto* const all = [] {
    constexpr std::array<std::string_view, 4> others{"asarray", "astype", "zeros_like", "ones_like"};
    auto* flags = new std::vector<bool>;
    for (const wgx::detail::Signature& each : signatures())
      flags->push_back(each.family == "operators" || each.family.ends_with("math") ||
                       std::ranges::count(others, each.name) > 0);
    return flags;
  }();
  return (*all)[function];
}

char letter_of(Form form) { return static_cast<char>(form); }

std::optional<Value> as_it_is(nb::handle object, Form form, const wgx::Device& device, int depth) {
  PyObject* const raw = object.ptr();
  if (object.is_none()) return wgx::detail::None{};
  if (PyBool_Check(raw)) return raw == Py_True;
  if (PyFloat_CheckExact(raw)) return PyFloat_AS_DOUBLE(raw);
  if (PyLong_CheckExact(raw)) {
    if (std::int64_t whole = 0; nb::try_cast(object, whole)) return wgx::detail::WideInteger{whole};
    if (std::uint64_t whole = 0; nb::try_cast(object, whole)) return wgx::detail::WideInteger{whole};
    return to_scalar(object);
  }
  if (PyComplex_CheckExact(raw)) return to_scalar(object);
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

nb::object from_value(const Value& value, bool gives_scalars) {
  if (const auto* tensor = value.as<wgx::Tensor>()) return to_python(*tensor, gives_scalars && tensor->ndim() == 0);
  nb::list items;
  for (const Value& item : *std::get<wgx::detail::Sequence>(value).items) items.append(from_value(item, gives_scalars));
  return nb::tuple(items);
}

// As a view of the first argument, where that can be.
nb::object call_for_view(std::size_t function, const nb::args& arguments, std::vector<Value>& values) {
  Cell& cell = *cell_of(arguments[0]);
  apply_order(cell);
  const std::optional<Window> window = unlocked([&, base = cell.base_tensor(), whole = cell.window()] {
    return wgx::detail::call_on_window(function, base, whole, values);
  });
  constexpr std::array<std::string_view, 3> read_only{"broadcast_to", "diagonal", "sliding_window_view"};
  if (window) return make_view(arguments[0], *window, std::ranges::count(read_only, signatures()[function].name) > 0);
  const wgx::Tensor x = cell.read();
  values[0] = x;
  return to_python(unlocked([&] { return std::get<wgx::Tensor>(wgx::detail::call(function, values, x.device())); }));
}

// call(function, device, *arguments). With None, the device is that of the first tensor, or else the default.
nb::object call(std::size_t function, const MaybeDevice& asked, const nb::args& given) {
  const wgx::detail::Signature& signature = signatures().at(function);
  const bool takes_floats =
      Tracing::current != nullptr && (signature.is_ufunc || signature.name == "where" || signature.name == "clip");
  const auto arguments =
      takes_floats ? nb::borrow<nb::args>(Tracing::current->without_floats(signature.name, given)) : given;
  const std::vector<wgx::detail::Parameter>& parameters = signature.parameters;
  MaybeDevice found = asked;
  for (std::size_t i = 0; i < arguments.size() && !found; ++i) {
    const Form form = parameters.at(i).type.form;
    const bool has_first = form == Form::arrays && nb::len(nb::handle(arguments[i])) > 0;
    const Cell* cell = form == Form::array ? cell_of(arguments[i])
                       : has_first         ? cell_of(nb::object(arguments[i][0]))
                                           : nullptr;
    if (cell != nullptr) found = cell->base_tensor().device();
  }
  const wgx::Device device = found ? *found : unlocked(wgx::default_device);
  std::vector<Value> values;
  values.reserve(arguments.size());
  const Cell* viewed = signature.gives_view ? cell_of(arguments[0]) : nullptr;
  const bool as_view = viewed != nullptr && !viewed->is_scalar;
  for (const nb::handle argument : arguments) {
    const Form form = parameters.at(values.size()).type.form;
    const bool is_list = form == Form::array && (PyList_Check(argument.ptr()) || PyTuple_Check(argument.ptr()));
    const nb::object own = is_list && !has_wide_defaults ? with_digits_for(argument, arguments) : nb::borrow(argument);
    values.push_back(as_view && values.empty() ? Value() : to_value(own, form, device));
  }
  if (as_view) return call_for_view(function, arguments, values);
  const Value result = as_numpy([&] { return wgx::detail::call(function, values, device); });
  nb::object object = from_value(result, signature.family != "make");
  if (keeps_order(function)) order_like(*cell_of(object), arguments);
  return object;
}

// The same for an operator with a tensor on its left and a usual operand on its right, without the general work.
nb::object operate(std::size_t function, nb::handle left, nb::handle right) {
  const Cell& cell = *cell_of(left);
  const Cell* other = cell_of(right);
  if (Tracing::current != nullptr || cell.owner || cell.order || (other != nullptr && (other->owner || other->order)))
    return call(function, {}, nb::borrow<nb::args>(nb::make_tuple(left, right)));
  const wgx::Device device = cell.base_tensor().device();
  std::vector<Value> values(2);
  values[0] = cell.read();
  values[1] = to_value(right, Form::array, device);
  return from_value(as_numpy([&] { return wgx::detail::call(function, values, device); }), true);
}

// A view has no values of its own to keep.
void compute(const nb::sequence& given) {
  std::vector<wgx::Tensor> tensors;
  for (const nb::handle x : given) tensors.push_back(nb::cast<const Cell&>(x).base_tensor());
  unlocked([&] { wgx::compute(tensors); });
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
    all.append(nb::make_tuple(signature.name, signature.summary, parameters, signature.shared,
                              signature.result_annotation, signature.is_ufunc));
  }
  return all;
}

constexpr nb::dlpack::dtype bfloat16_code{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Bfloat), 16, 1};

wgx::Tensor from_bfloat16(const nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>& given, const MaybeDevice& device) {
  if (given.dtype() != bfloat16_code) throw nb::type_error("not bfloat16");
  const wgx::Shape shape = std::span(given.shape_ptr(), given.ndim());
  return unlocked(
      [&] { return wgx::detail::from_host(given.data(), given.size(), wgx::bfloat16, shape, {.device = device}); });
}

// For DLPack, since NumPy has no bfloat16. `bits` is an array of uint16.
nb::ndarray<nb::array_api> as_bfloat16(nb::handle bits) {
  const auto given = nb::cast<nb::ndarray<std::uint16_t, nb::c_contig>>(bits);
  const std::vector<std::size_t> shape(given.shape_ptr(), given.shape_ptr() + given.ndim());
  return {given.data(), shape.size(), shape.data(), bits, nullptr, bfloat16_code};
}

}  // namespace

Value to_value(nb::handle object, Form form, const wgx::Device& device, int depth) {
  // NumPy has many ways to spell a dtype.
  const bool is_dtype = form == Form::dtype && !object.is_none();
  if (std::optional<Value> value = is_dtype ? std::nullopt : as_it_is(object, form, device, depth))
    return *std::move(value);
  const nb::object simpler = convert(object, letter_of(form), wgx::Device(device));
  if (std::optional<Value> value = as_it_is(simpler, form, device, depth)) return *std::move(value);
  throw wgx::ArgumentError(std::string("[wgx] an argument cannot be ").append(nb::inst_name(object).c_str()));
}

void bind_functions(nb::module_& module) {
  using Path = std::filesystem::path;
  using Tensors = std::vector<wgx::Tensor>;
  const auto any = nb::arg().none();
  module.def("set_conversion", [](nb::object for_any, nb::object for_lists) {
    convert = for_any.release();
    with_digits_for = for_lists.release();
  });
  module.def("signatures", list_signatures);
  module.def("call", call, nb::arg(), any, nb::arg());
  module.def("operate", operate);
  module.def("compute", compute);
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
  module.def("as_bfloat16", as_bfloat16);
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
  module.def("load_metadata", wgx::load_metadata, WithoutGil());
  module.def(
      "save",
      [](const Path& path, const std::vector<wgx::Tensor>& tensors,
         const std::optional<std::vector<std::string>>& names, bool keep_others,
         const std::optional<wgx::Metadata>& metadata, const Path& like) {
        if (!names) return wgx::save(path, tensors.at(0), {keep_others, metadata, like});
        std::map<std::string, wgx::Tensor> named;
        for (const wgx::Tensor& x : tensors) named.emplace(names->at(named.size()), x);
        wgx::save(path, named, {keep_others, metadata, like});
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
}

}  // namespace native
