/// Elementwise math. Arguments broadcast as in NumPy, and any of them may be a plain number.
/// Nothing runs at the call: a chain of these becomes one kernel.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "wgx/tensor.hpp"

namespace wgx {

// One function for each row of the table: abs(x), add(a, b), where(c, a, b) and so on.
// docs/functions.md and `wgx ops` list them.
#define WGX_PARAMETERS_1 const Argument& a
#define WGX_PARAMETERS_2 const Argument &a, const Argument &b
#define WGX_PARAMETERS_3 const Argument &a, const Argument &b, const Argument &c
#define WGX_OP(name, arity, ...) WGX_API Tensor name(WGX_PARAMETERS_##arity);
#include "wgx/detail/ops.def"
#undef WGX_OP

/// minimum(maximum(x, min), max). Either bound may be std::nullopt, or a number beyond the dtype. NaN wins.
WGX_API Tensor clip(const Argument& x, const std::optional<Argument>& min, const std::optional<Argument>& max);

/// x times the normal distribution function of x. `approximate` is "none" or "tanh", as in PyTorch.
WGX_API Tensor gelu(const Argument& x, std::string_view approximate = "none");

/// The parts of complex numbers, and their conjugates. A real tensor is its own real part.
WGX_API Tensor real(const Tensor& x);
WGX_API Tensor imag(const Tensor& x);
WGX_API Tensor conj(const Tensor& x);

// `%` is floored, as in Python. For `//`, `**` and `@`, call floor_divide, pow and matmul.
inline Tensor operator+(const Argument& a, const Argument& b) { return add(a, b); }
inline Tensor operator-(const Argument& a, const Argument& b) { return subtract(a, b); }
inline Tensor operator*(const Argument& a, const Argument& b) { return multiply(a, b); }
inline Tensor operator/(const Argument& a, const Argument& b) { return divide(a, b); }
inline Tensor operator%(const Argument& a, const Argument& b) { return remainder(a, b); }
inline Tensor operator==(const Argument& a, const Argument& b) { return equal(a, b); }
inline Tensor operator!=(const Argument& a, const Argument& b) { return not_equal(a, b); }
inline Tensor operator<(const Argument& a, const Argument& b) { return less(a, b); }
inline Tensor operator<=(const Argument& a, const Argument& b) { return less_equal(a, b); }
inline Tensor operator>(const Argument& a, const Argument& b) { return greater(a, b); }
inline Tensor operator>=(const Argument& a, const Argument& b) { return greater_equal(a, b); }
inline Tensor operator&(const Argument& a, const Argument& b) { return bitwise_and(a, b); }
inline Tensor operator|(const Argument& a, const Argument& b) { return bitwise_or(a, b); }
inline Tensor operator^(const Argument& a, const Argument& b) { return bitwise_xor(a, b); }
inline Tensor operator<<(const Argument& a, const Argument& b) { return bitwise_left_shift(a, b); }
inline Tensor operator>>(const Argument& a, const Argument& b) { return bitwise_right_shift(a, b); }
inline Tensor operator-(const Tensor& x) { return negative(x); }
inline Tensor operator~(const Tensor& x) { return bitwise_invert(x); }

// These change `x` alone, in place where nothing shares its memory. Its shape and dtype stay: as in NumPy, a result
// that would need another shape, or a float for an integer tensor, is an error.
WGX_API Tensor& operator+=(Tensor& x, const Argument& value);
WGX_API Tensor& operator-=(Tensor& x, const Argument& value);
WGX_API Tensor& operator*=(Tensor& x, const Argument& value);
WGX_API Tensor& operator/=(Tensor& x, const Argument& value);
WGX_API Tensor& operator%=(Tensor& x, const Argument& value);
WGX_API Tensor& operator&=(Tensor& x, const Argument& value);
WGX_API Tensor& operator|=(Tensor& x, const Argument& value);
WGX_API Tensor& operator^=(Tensor& x, const Argument& value);
WGX_API Tensor& operator<<=(Tensor& x, const Argument& value);
WGX_API Tensor& operator>>=(Tensor& x, const Argument& value);

/// An expression in WGSL, for map().
struct Wgsl {
  std::string expression;
  /// By default the first tensor's.
  std::optional<DType> dtype{};
};

/// As map() below, with a formula or a WGSL expression: `map(x, y, "a * b + i")`. It names the elements a, b, c
/// up to h, or x, y and z, and their row-major index i.
WGX_API Tensor map(const std::vector<Tensor>& inputs, std::string_view formula);
WGX_API Tensor map(const std::vector<Tensor>& inputs, const Wgsl& expression);

namespace detail {
WGX_API Tensor map(const std::vector<Tensor>& inputs, const std::function<Argument()>& body);

template <class Tuple, std::size_t... I>
Tensor map(const Tuple& arguments, std::index_sequence<I...> /*tensors*/) {
  auto function = std::get<sizeof...(I)>(arguments);
  const std::vector<Tensor> inputs{std::get<I>(arguments)...};
  if constexpr (std::convertible_to<decltype(function), std::string_view> || std::same_as<decltype(function), Wgsl>) {
    return wgx::map(inputs, function);
  } else {
    static_assert(std::is_invocable_v<decltype(function), std::tuple_element_t<I, Tuple>...>,
                  "wgx::map needs a function with one `auto` parameter for each tensor");
    return detail::map(inputs, [&] { return Argument(function(std::get<I>(arguments)...)); });
  }
}
}  // namespace detail

/// Applies the last argument, a function of elements, to the tensors before it:
///   map(x, y, [](auto a, auto b) { return a / (1 + abs(b)); })
/// The function is called once, with tensors that stand for the elements, and what it does becomes one kernel.
/// So it branches with where(), not with `if`, and compares with maximum() and minimum(): a reduction such as max() is
/// an error there. The result has the shape that the tensors broadcast to.
template <class... Rest>
  requires(sizeof...(Rest) > 0)
Tensor map(const Tensor& x, Rest... rest) {
  return detail::map(std::tie(x, rest...), std::make_index_sequence<sizeof...(Rest)>());
}

}  // namespace wgx
