// Operators, comparisons and casts on vectors: one function for each such row of the op tables.
// simd.cpp includes this once for each instruction set, inside that set's namespace.

template <class T>
using Tag = hn::CappedTag<T, max_lanes>;
using F32 = hn::Vec<Tag<float>>;
using I32 = hn::Vec<Tag<std::int32_t>>;
using U32 = hn::Vec<Tag<std::uint32_t>>;
inline constexpr Tag<float> df;
inline constexpr Tag<std::int32_t> di;
inline constexpr Tag<std::uint32_t> du;

template <class V>
inline constexpr bool is_float = hwy::IsFloat<hn::TFromV<V>>();

HWY_INLINE F32 f32(float value) { return hn::Set(df, value); }
HWY_INLINE U32 u32(std::uint32_t value) { return hn::Set(du, value); }
template <class V>
HWY_INLINE V zero_like(V /*x*/) {
  return hn::Zero(hn::DFromV<V>());
}
template <class V>
HWY_INLINE V one_like(V /*x*/) {
  return hn::Set(hn::DFromV<V>(), 1);
}
template <class M>
HWY_INLINE U32 flag(M mask) {
  return hn::IfThenElseZero(hn::RebindMask(du, mask), u32(1));
}

// `fast`, with slow(a, b) in the lanes that are not `good`.
template <class Slow>
HWY_INLINE F32 patched(F32 fast, hn::Mask<Tag<float>> good, F32 a, F32 b, Slow slow) {
  if (HWY_LIKELY(hn::AllTrue(df, good))) return fast;
  std::array<float, max_lanes> x{};
  std::array<float, max_lanes> y{};
  hn::StoreU(a, df, x.data());
  hn::StoreU(b, df, y.data());
  for (std::size_t i = 0; i < hn::Lanes(df); ++i) x[i] = slow(x[i], y[i]);
  return hn::IfThenElse(good, fast, hn::LoadU(df, x.data()));
}

template <class V>
HWY_INLINE V add(V a, V b) {
  return hn::Add(a, b);
}
template <class V>
HWY_INLINE V subtract(V a, V b) {
  return hn::Sub(a, b);
}
template <class V>
HWY_INLINE V multiply(V a, V b) {
  return hn::Mul(a, b);
}
template <class V>
HWY_INLINE V square(V x) {
  return hn::Mul(x, x);
}
HWY_INLINE F32 divide(F32 a, F32 b) { return hn::Div(a, b); }
HWY_INLINE F32 reciprocal(F32 x) { return hn::Div(f32(1), x); }

template <class V>
HWY_INLINE V negative(V x) {
  if constexpr (is_float<V>) {
    return hn::Neg(x);
  } else {
    return hn::Sub(zero_like(x), x);
  }
}

template <class V>
HWY_INLINE V abs(V x) {
  if constexpr (hwy::IsSigned<hn::TFromV<V>>()) {
    return hn::Abs(x);
  } else {
    return x;
  }
}

HWY_INLINE F32 floor_divide(F32 a, F32 b) { return patched(a, hn::MaskFalse(df), a, b, scalar::floor_divide<float>); }
HWY_INLINE U32 floor_divide(U32 a, U32 b) {
  return hn::IfThenZeroElse(hn::Eq(b, u32(0)), hn::Div(a, hn::Max(b, u32(1))));
}
HWY_INLINE I32 floor_divide(I32 a, I32 b) {
  const U32 top = hn::BitCast(du, hn::Abs(a));
  const U32 bottom = hn::BitCast(du, hn::Abs(b));
  const U32 quotient = floor_divide(top, bottom);
  const U32 inexact = flag(hn::And(hn::Ne(hn::Mul(quotient, bottom), top), hn::Ne(bottom, u32(0))));
  return hn::IfNegativeThenElse(hn::Xor(a, b), hn::Neg(hn::BitCast(di, hn::Add(quotient, inexact))),
                                hn::BitCast(di, quotient));
}

template <class V>
HWY_INLINE V remainder(V a, V b) {
  if constexpr (is_float<V>) {
    return patched(a, hn::MaskFalse(df), a, b, scalar::remainder<float>);
  } else {
    return hn::IfThenZeroElse(hn::Eq(b, zero_like(b)), hn::Sub(a, hn::Mul(floor_divide(a, b), b)));
  }
}

HWY_INLINE U32 pow(U32 base, U32 exponent) {
  U32 result = u32(1);
  for (; !hn::AllTrue(du, hn::Eq(exponent, u32(0))); exponent = hn::ShiftRight<1>(exponent), base = square(base)) {
    result = hn::IfThenElse(hn::TestBit(exponent, u32(1)), hn::Mul(result, base), result);
  }
  return result;
}

// A negative power truncates: it is 0 unless the base is 1 or -1.
HWY_INLINE I32 pow(I32 base, I32 exponent) {
  const I32 result = hn::BitCast(di, pow(hn::BitCast(du, base), hn::BitCast(du, hn::Abs(exponent))));
  return hn::IfThenZeroElse(hn::And(hn::IsNegative(exponent), hn::Ne(hn::Abs(base), one_like(base))), result);
}

template <class V>
HWY_INLINE U32 equal(V a, V b) {
  return flag(hn::Eq(a, b));
}
template <class V>
HWY_INLINE U32 not_equal(V a, V b) {
  return flag(hn::Not(hn::Eq(a, b)));
}
template <class V>
HWY_INLINE U32 less(V a, V b) {
  return flag(hn::Lt(a, b));
}
template <class V>
HWY_INLINE U32 less_equal(V a, V b) {
  return flag(hn::Le(a, b));
}
template <class V>
HWY_INLINE U32 greater(V a, V b) {
  return less(b, a);
}
template <class V>
HWY_INLINE U32 greater_equal(V a, V b) {
  return less_equal(b, a);
}
template <class V>
HWY_INLINE V bitwise_and(V a, V b) {
  return hn::And(a, b);
}
template <class V>
HWY_INLINE V bitwise_or(V a, V b) {
  return hn::Or(a, b);
}
template <class V>
HWY_INLINE V bitwise_xor(V a, V b) {
  return hn::Xor(a, b);
}
template <class V>
HWY_INLINE V bitwise_invert(V x) {
  return hn::Not(x);
}

template <class V>
HWY_INLINE V bitwise_left_shift(V a, V b) {
  const U32 count = hn::BitCast(du, b);
  const U32 shifted = hn::Shl(hn::BitCast(du, a), hn::And(count, u32(31)));
  return hn::BitCast(hn::DFromV<V>(), hn::IfThenElseZero(hn::Lt(count, u32(32)), shifted));
}

template <class V>
HWY_INLINE V bitwise_right_shift(V a, V b) {
  const hn::DFromV<V> d;
  const U32 count = hn::BitCast(du, b);
  return hn::Shr(hn::Shr(a, hn::BitCast(d, hn::Min(count, u32(31)))), hn::BitCast(d, greater(count, u32(31))));
}

template <class V>
HWY_INLINE V sign(V x) {
  const V zero = zero_like(x);
  const V below = hn::IfThenElse(hn::Lt(x, zero), negative(one_like(x)), hn::IfThenZeroElse(hn::Eq(x, zero), x));
  return hn::IfThenElse(hn::Gt(x, zero), one_like(x), below);
}

HWY_INLINE F32 copysign(F32 a, F32 b) { return hn::CopySign(a, b); }

// Emulated rounding, on old processors, loses the sign of a zero.
template <class V>
HWY_INLINE V floor(V x) {
  return x;
}
template <class V>
HWY_INLINE V ceil(V x) {
  return x;
}
template <class V>
HWY_INLINE V round(V x) {
  return x;
}
template <class V>
HWY_INLINE V trunc(V x) {
  return x;
}
HWY_INLINE F32 floor(F32 x) { return hn::CopySign(hn::Floor(x), x); }
HWY_INLINE F32 ceil(F32 x) { return hn::CopySign(hn::Ceil(x), x); }
HWY_INLINE F32 round(F32 x) { return hn::CopySign(hn::Round(x), x); }
HWY_INLINE F32 trunc(F32 x) { return hn::CopySign(hn::Trunc(x), x); }
HWY_INLINE F32 fract(F32 x) { return hn::Sub(x, floor(x)); }

// NaN wins, and -0 is below 0.
template <class V>
HWY_INLINE V minimum(V a, V b) {
  return hn::Min(a, b);
}
template <class V>
HWY_INLINE V maximum(V a, V b) {
  return hn::Max(a, b);
}
HWY_INLINE F32 minimum(F32 a, F32 b) {
  return hn::IfThenElse(hn::Lt(a, b), a, hn::IfThenElse(hn::Lt(b, a), b, hn::Or(a, b)));
}
HWY_INLINE F32 maximum(F32 a, F32 b) { return hn::Neg(minimum(hn::Neg(a), hn::Neg(b))); }
template <class V>
HWY_INLINE V relu(V x) {
  return hn::IfThenZeroElse(hn::Le(x, zero_like(x)), x);
}
template <class V>
HWY_INLINE V step(V edge, V x) {
  return hn::IfThenElseZero(hn::Ge(x, edge), one_like(x));
}

HWY_INLINE U32 isnan(F32 x) { return flag(hn::IsNaN(x)); }
HWY_INLINE U32 isinf(F32 x) { return flag(hn::IsInf(x)); }
HWY_INLINE U32 isfinite(F32 x) { return flag(hn::IsFinite(x)); }
HWY_INLINE U32 logical_and(U32 a, U32 b) { return hn::And(a, b); }
HWY_INLINE U32 logical_or(U32 a, U32 b) { return hn::Or(a, b); }
HWY_INLINE U32 logical_xor(U32 a, U32 b) { return hn::Xor(a, b); }
HWY_INLINE U32 logical_not(U32 x) { return hn::Xor(x, u32(1)); }

// The condition arrives in the lane of the choices, with its own bits.
template <class V>
HWY_INLINE V where(V condition, V a, V b) {
  return hn::IfThenElse(hn::RebindMask(hn::DFromV<V>(), hn::Ne(hn::BitCast(du, condition), u32(0))), a, b);
}

HWY_INLINE F32 lerp(F32 a, F32 b, F32 t) { return hn::Add(a, hn::Mul(hn::Sub(b, a), t)); }
HWY_INLINE F32 smoothstep(F32 edge0, F32 edge1, F32 x) {
  const F32 t = minimum(relu(hn::Div(hn::Sub(x, edge0), hn::Sub(edge1, edge0))), f32(1));
  return hn::Mul(square(t), hn::Sub(f32(3), hn::Add(t, t)));
}

template <class V>
HWY_INLINE U32 to_bool_(V x) {
  return not_equal(x, zero_like(x));
}
template <class V>
HWY_INLINE I32 to_int32(V x) {
  return hn::BitCast(di, x);
}
template <class V>
HWY_INLINE U32 to_uint32(V x) {
  return hn::BitCast(du, x);
}
template <class V>
HWY_INLINE U32 to_uint8(V x) {
  return hn::And(hn::BitCast(du, x), u32(255));
}
template <class V>
HWY_INLINE U32 to_uint16(V x) {
  return hn::And(hn::BitCast(du, x), u32(65535));
}
template <class V>
HWY_INLINE I32 to_int8(V x) {
  return hn::ShiftRight<24>(hn::ShiftLeft<24>(hn::BitCast(di, x)));
}
template <class V>
HWY_INLINE I32 to_int16(V x) {
  return hn::ShiftRight<16>(hn::ShiftLeft<16>(hn::BitCast(di, x)));
}
template <class V>
HWY_INLINE F32 to_float32(V x) {
  return hn::ConvertTo(df, x);
}
HWY_INLINE I32 to_int32(F32 x) { return hn::ConvertTo(di, hn::IfThenZeroElse(hn::IsNaN(x), x)); }
HWY_INLINE U32 to_uint32(F32 x) { return hn::ConvertTo(du, hn::IfThenElseZero(hn::Gt(x, f32(0)), x)); }
HWY_INLINE U32 to_uint8(F32 x) { return hn::Min(to_uint32(x), u32(255)); }
HWY_INLINE U32 to_uint16(F32 x) { return hn::Min(to_uint32(x), u32(65535)); }
HWY_INLINE I32 to_int8(F32 x) { return hn::Clamp(to_int32(x), hn::Set(di, -128), hn::Set(di, 127)); }
HWY_INLINE I32 to_int16(F32 x) { return hn::Clamp(to_int32(x), hn::Set(di, -32768), hn::Set(di, 32767)); }
HWY_INLINE F32 to_float32(F32 x) { return x; }

HWY_INLINE U32 to_half_bits(F32 x) {
  const U32 size = hn::BitCast(du, hn::Abs(x));
  const U32 to_even = hn::Add(u32(0xfffU - 0x38000000U), hn::And(hn::ShiftRight<13>(size), u32(1)));
  const U32 normal = hn::Min(hn::ShiftRight<13>(hn::Add(size, to_even)), u32(0x7c00));
  // Adding 0.5 leaves a small number's multiples of 2^-24 in the low bits.
  const U32 subnormal = hn::And(hn::BitCast(du, hn::Add(hn::Abs(x), f32(0.5F))), u32(0x7ff));
  const U32 finite = hn::IfThenElse(hn::Lt(size, u32(0x38800000)), subnormal, normal);
  const U32 sign_bit = hn::And(hn::ShiftRight<16>(hn::BitCast(du, x)), u32(0x8000));
  return hn::Or(hn::IfThenElse(hn::Gt(size, u32(0x7f800000)), u32(0x7e00), finite), sign_bit);
}

HWY_INLINE F32 from_half_bits(U32 half) {
  const U32 size = hn::And(half, u32(0x7fff));
  const U32 bias = hn::IfThenElse(hn::Ge(size, u32(0x7c00)), u32(0x70000000), u32(0x38000000));
  const U32 subnormal = hn::BitCast(du, hn::Mul(hn::ConvertTo(df, hn::BitCast(di, size)), f32(0x1p-24F)));
  const U32 value = hn::IfThenElse(hn::Lt(size, u32(0x400)), subnormal, hn::Add(hn::ShiftLeft<13>(size), bias));
  return hn::BitCast(df, hn::Or(value, hn::ShiftLeft<16>(hn::And(half, u32(0x8000)))));
}

HWY_INLINE F32 to_float16(F32 x) { return from_half_bits(to_half_bits(x)); }

HWY_INLINE F32 to_bfloat16(F32 x) {
  const U32 word = hn::BitCast(du, x);
  const U32 nearest = hn::Add(word, hn::Add(u32(0x7fff), hn::And(hn::ShiftRight<16>(word), u32(1))));
  const U32 kept = hn::IfThenElse(hn::RebindMask(du, hn::IsNaN(x)), hn::Or(word, u32(0x400000)), nearest);
  return hn::BitCast(df, hn::And(kept, u32(0xffff0000)));
}
