// What the composed functions share.
#pragma once

#include "tensor/complex_math.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/linear.hpp"
#include "wgx/make.hpp"
#include "wgx/mask.hpp"
#include "wgx/order.hpp"
#include "wgx/reduce.hpp"
#include "wgx/scan.hpp"
#include "wgx/take.hpp"
#include "wgx/views.hpp"

namespace wgx {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

inline Tensor flat(const Tensor& x) { return reshape(x, x.size()); }
inline MakeOptions like(const Tensor& x, std::optional<DType> dtype = {}) {
  return {dtype.value_or(x.dtype()), x.device()};
}
// 0, 1, 2, ... as int32, on the device of x.
inline Tensor counting(std::int64_t count, const Tensor& x) { return arange(0, count, 1, like(x, int32)); }
// Integers become the floats that their mean has.
inline Tensor as_inexact(const Tensor& x) { return astype(x, quotient_dtype(x.dtype())); }
// With the last two axes exchanged, and the imaginary parts negated.
Tensor adjoint(const Tensor& x);

// Of a float dtype, or of a complex one's parts.
struct FloatFormat {
  int digits;
  int highest_exponent;

  [[nodiscard]] double epsilon() const { return std::ldexp(1.0, 1 - digits); }
  [[nodiscard]] double largest() const { return std::ldexp(2 - epsilon(), highest_exponent); }
  [[nodiscard]] double smallest() const { return std::ldexp(epsilon(), 1 - highest_exponent); }
};
constexpr FloatFormat format_of(DType dtype) {
  if (itemsize(dtype) == 2) return dtype == float16 ? FloatFormat{11, 15} : FloatFormat{8, 127};
  return real_dtype(dtype) == float32 ? FloatFormat{24, 127} : FloatFormat{53, 1023};
}

// From 0 to below x.ndim().
int axis_in(const Tensor& x, std::int64_t axis, std::string_view function);
// x[:, :, entry] for axis 2.
Tensor along(const Tensor& x, int axis, const Index& entry);
Shape with_size(Shape shape, std::size_t axis, std::int64_t size);
Shape joined(std::span<const std::int64_t> a, std::span<const std::int64_t> b);
// As (all before the axis, the axis, all after it).
Tensor around(const Tensor& x, int axis);
// A vector along one axis of that many.
Tensor stood_along(const Tensor& vector, int axis, int rank);

// As tensors of the dtype that they promote to.
std::pair<Tensor, Tensor> together(const Argument& a, const Argument& b);
// A number goes to the device of x.
Tensor beside(const Tensor& x, const Argument& value, std::optional<DType> dtype = {});

// The elements of a reduction, with a row for each result.
struct Rows {
  Rows(const Tensor& x, const Axes& axes, bool keepdims, std::string_view function);

  Tensor matrix;
  Shape result;
};

// Whether a kernel on the device of x can reach so many bytes at once, wherever they start.
bool fits_binding(const Tensor& x, std::uint64_t bytes);

void require_ndim(const Tensor& x, int least, int most, std::string_view function);
void require_integers(const Tensor& x, std::string_view function);
void require_real(const Argument& value, std::string_view function);
// These wait, and raise unless all are true. In a compiled function they do so in each call.
void require_all(const Tensor& holds, std::string_view function, std::string_view otherwise);
void require_matrices(const Tensor& holds, std::string_view function, std::string_view otherwise);

}  // namespace wgx
