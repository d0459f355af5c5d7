// Between Python's objects and wgx's. python/wgx/_convert.py brings all others into the forms that these take.
#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <wgx/wgx.hpp>

#include "interpreter.hpp"
#include "wgx/detail/window.hpp"

namespace native {

using wgx::detail::Window;

// The inside of a wgx.Tensor: a tensor of its own, or a view of its owner's.
struct Cell {
  wgx::Tensor tensor;
  nb::object owner{};
  std::unique_ptr<const Window> own_window{};
  // For one with its own tensor: its axes from the innermost out, unless they are row-major. See order.hpp.
  std::unique_ptr<const wgx::Shape> order{};
  // The thread that is changing `tensor` without the GIL, or 0.
  unsigned long writer = 0;
  bool is_read_only = false;
  // Whether it stands for one of NumPy's scalars, which never change and have no views.
  bool is_scalar = false;
  // The number of the trace that made it, or 0, and the argument that it stands for there. See tracing.hpp.
  std::uint64_t trace = 0;
  std::optional<std::size_t> argument{};

  // The one that has the tensor.
  [[nodiscard]] Cell& base();
  // For that one: `tensor`, or what stands for it while this thread traces. The caller holds the GIL.
  [[nodiscard]] wgx::Tensor& own();
  // These wait for its writer.
  [[nodiscard]] const wgx::Tensor& base_tensor() const;
  [[nodiscard]] Window window() const;
  [[nodiscard]] wgx::Shape shape() const;
  [[nodiscard]] wgx::Tensor read() const;
};

// Null if it is no tensor.
Cell* cell_of(nb::handle object);
nb::object to_python(wgx::Tensor tensor, bool is_scalar = false);
// The window is into the base of `parent`.
nb::object make_view(nb::handle parent, const Window& window, bool is_read_only = false);
// A Place of _sharing.py.
nb::tuple place_of(const Window& window);

// Lets this thread change the tensors of bases without the GIL, while it lives. It is made and destroyed with the GIL.
class Writing {
 public:
  explicit Writing(std::vector<Cell*> cells);
  Writing(const Writing&) = delete;
  Writing& operator=(const Writing&) = delete;
  ~Writing();

 private:
  std::vector<Cell*> cells_;
};

// From (a contiguous array, its DType or None for structs). It keeps the array alive.
wgx::detail::HostArray to_host_array(nb::handle pair);
wgx::Scalar to_scalar(nb::handle number);
// From a tensor, a number, a list of numbers, or such a pair.
wgx::Input to_input(nb::handle object);
wgx::Inputs to_inputs(const nb::dict& values);

// Any object as a parameter's value. New tensors go to `device`.
wgx::detail::Value to_value(nb::handle object, wgx::detail::Form form, const wgx::Device& device, int depth = 0);

// See wgx.set_default_dtype.
inline bool has_wide_defaults = true;
// How often that, or the default device, has been set.
inline std::uint64_t defaults_version = 0;

// Runs it without the GIL, under Python's defaults.
template <class Work>
auto as_numpy(const Work& work) {
  const wgx::detail::Defaults defaults(has_wide_defaults);
  return unlocked(work);
}

using Sizes = std::vector<std::int64_t>;
using MaybeDevice = std::optional<wgx::Device>;

void bind_tensor(nb::module_& module);
void bind_functions(nb::module_& module);
void bind_indexing(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_operations(nb::module_& module);
void bind_video(nb::module_& module);
void bind_tracing(nb::module_& module);
void bind_observing(nb::module_& module);

// Null for None.
wgx::CpuFunction to_cpu_function(nb::handle function);

// A dict with these members of a struct.
#define WGX_FIELD(object, name) nb::make_tuple(#name, (object).name)
template <class... Pairs>
nb::dict fields(const Pairs&... pairs) {
  nb::dict all;
  for (const nb::tuple& pair : {pairs...}) all[pair[0]] = pair[1];
  return all;
}

}  // namespace native

namespace nanobind::detail {

template <>
struct type_caster<wgx::Tensor> {
  NB_TYPE_CASTER(wgx::Tensor, const_name("Tensor"))

  bool from_python(handle object, uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      const native::Cell* cell = native::cell_of(object);
      if (cell != nullptr) value = cell->read();
      return cell != nullptr;
    } catch (...) {
      return false;
    }
  }

  static handle from_cpp(wgx::Tensor tensor, rv_policy /*policy*/, cleanup_list* /*cleanup*/) {
    return native::to_python(std::move(tensor)).release();
  }
};

// As its number.
template <>
struct type_caster<wgx::DType> {
  NB_TYPE_CASTER(wgx::DType, const_name("int"))

  bool from_python(handle object, uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    const long number = PyLong_CheckExact(object.ptr()) ? PyLong_AsLong(object.ptr()) : -1;
    value = static_cast<wgx::DType>(number);
    return number >= 0 && number < std::ssize(wgx::detail::dtypes);
  }

  static handle from_cpp(wgx::DType dtype, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return PyLong_FromLong(static_cast<long>(dtype));
  }
};

}  // namespace nanobind::detail
