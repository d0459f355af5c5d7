// Plain numbers as values of a dtype.
#pragma once

#include "core/dtype.hpp"
#include "wgx/detail/wide_integer.hpp"

namespace wgx {

using detail::WideInteger;

// Of a bool or an integer. It is exact, or for a huge one beyond every dtype.
WideInteger whole_value(Scalar number);
// For one that fits in int64 or uint64.
Scalar to_scalar(WideInteger whole);

// Of a real dtype. Floats reach the infinities.
Scalar lowest_of(DType dtype);
Scalar highest_of(DType dtype);

// The number after a cast to a real dtype, except that an integer saturates too.
Scalar cast_to(DType dtype, Scalar number);

// Whether an integer lies in the range of an integer dtype, or a finite number stays finite in an inexact one.
bool fits_in(DType dtype, Scalar number);

// A value that a real dtype holds, as its lane does.
std::uint64_t lane_bits(Scalar value, DType dtype);

}  // namespace wgx
