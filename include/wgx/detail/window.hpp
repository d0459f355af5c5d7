/// Views that write through, for bindings to languages whose arrays are references.
///
/// Such a view is a base tensor and a Window. It holds none of the base's storage, so a write through it is in place.
#pragma once

#include "wgx/detail/dynamic.hpp"

namespace wgx::detail {

// Picks elements of a tensor by their row-major numbers.
struct WGX_API Window {
  enum class Part : std::uint8_t { whole, real, imag };

  Shape shape;
  Shape strides;
  std::int64_t offset = 0;
  Part part = Part::whole;

  static Window of_all(const Shape& shape);
  // Row-major without gaps.
  [[nodiscard]] bool is_dense() const;

  friend bool operator==(const Window&, const Window&) = default;
};

WGX_API Tensor read_window(const Tensor& base, const Window& window);
// The same values, which soon stop holding the memory of a larger tensor.
WGX_API Tensor copy_of(const Tensor& x);
// Whether one is a C++ copy of the other.
WGX_API bool is_same_tensor(const Tensor& a, const Tensor& b);
// Raises if it depends on a bad index. That may wait for the device.
WGX_API void check_indices(const Tensor& x);
// Raises for a float that an element of that integer dtype cannot hold, such as NaN. For those dtypes it waits.
WGX_API void check_scalar(const Tensor& x, DType target);

// What a function that gives views makes of a window, which takes the place of its first value. Unset if it has to
// copy.
WGX_API std::optional<Window> call_on_window(std::size_t function, const Tensor& base, const Window& window,
                                             std::vector<Value> values);
// Unset if the index holds arrays.
WGX_API std::optional<Window> index_window(const Tensor& base, const Window& window, const Value& index);

// NumPy's x[index], x[index] = value, and x += value for a function such as "add".
WGX_API Tensor get_item(const Tensor& x, const Value& index);
WGX_API void set_item(Tensor& base, const Window& window, const Value& index, const Value& value);
WGX_API void update(Tensor& base, const Window& window, std::string_view function, const Value& value);

}  // namespace wgx::detail
