#include "tensor/promotion.hpp"

#include <utility>

namespace wgx {
namespace {

thread_local bool wide_defaults = false;

using Kind = Scalar::Kind;

Kind number_kind(DType dtype) {
  return std::array{Kind::boolean, Kind::integer, Kind::integer, Kind::floating, Kind::complex}.at(
      static_cast<std::size_t>(kind_of(dtype)));
}

DType default_of(Kind kind) {
  return std::array{bool_, default_integer(), default_float(), promoted(default_float(), complex64)}.at(
      static_cast<std::size_t>(kind));
}

}  // namespace

Defaults::Defaults(bool wide) : outer_(std::exchange(wide_defaults, wide)) {}
Defaults::~Defaults() { wide_defaults = outer_; }
bool Defaults::are_wide() { return wide_defaults; }

DType promote(DType a, DType b) {
  const DType both = promoted(a, b);
  if (lane_of(both) != Lane::f64 || is_long(lane_of(a)) || is_long(lane_of(b)) || wide_defaults) return both;
  return is_complex(both) ? complex64 : float32;
}

DType promote(DType dtype, Scalar number) {
  if (number.kind() <= number_kind(dtype)) return dtype;
  return promote(dtype, is_floating(dtype) ? complex64 : default_of(number.kind()));
}

DType dtype_for(Scalar number) {
  const DType usual = default_of(number.kind());
  if (fits_in(usual, number)) return usual;
  if (is_inexact(usual)) return promoted(usual, float64);
  return number.value() > 0 && !fits_in(int64, number) ? uint64 : int64;
}

DType float_dtype(DType dtype) { return is_inexact(dtype) ? dtype : promote(dtype, float32); }

DType total_dtype(DType dtype) {
  if (dtype == bool_) return default_integer();
  return is_inexact(dtype) ? dtype : dtype_of(kind_of(dtype), 8);
}

}  // namespace wgx
