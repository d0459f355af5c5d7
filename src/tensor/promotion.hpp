// Which dtype a result has.
#pragma once

#include "core/host_data.hpp"
#include "core/scalar.hpp"
#include "wgx/detail/defaults.hpp"

namespace wgx {

using detail::Defaults;

inline DType default_float() { return Defaults::are_wide() ? float64 : float32; }
// Also that of positions and counts.
inline DType default_integer() { return Defaults::are_wide() ? int64 : int32; }

// NumPy's. But under the narrow defaults, operands of up to 32 bits make no float64.
DType promote(DType a, DType b);
// The dtype of a tensor combined with a plain number.
DType promote(DType dtype, Scalar number);
// The default of its kind, or a wider one where that cannot hold it.
DType dtype_for(Scalar number);

// What a math function gives.
DType float_dtype(DType dtype);
// What a quotient or a mean gives.
inline DType quotient_dtype(DType dtype) { return is_inexact(dtype) ? dtype : promote(dtype, default_float()); }
// What a sum or a product gives.
DType total_dtype(DType dtype);

// Whether a result may be cast back to the dtype of the tensor that it updates: NumPy's "same kind".
constexpr bool can_replace(DType target, DType result) { return kind_of(result) <= kind_of(target); }

}  // namespace wgx
