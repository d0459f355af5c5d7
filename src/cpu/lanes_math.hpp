// Math functions on vectors. Highway's serve within their stated ranges, and the C library takes the rare rest.
// simd.cpp includes this once for each instruction set, after lanes_basic.hpp.

inline constexpr hn::Half<Tag<float>> half_df;
inline constexpr hn::Repartition<double, Tag<float>> dd;
using F64 = hn::Vec<hn::Repartition<double, Tag<float>>>;

HWY_INLINE F64 f64(double value) { return hn::Set(dd, value); }

// Works in doubles, where rounding inside the function would cost too much.
template <F64 (*function)(F64, F64)>
HWY_INLINE F32 in_doubles(F32 a, F32 b) {
  const auto low = hn::DemoteTo(half_df, function(hn::PromoteLowerTo(dd, a), hn::PromoteLowerTo(dd, b)));
  const auto high = hn::DemoteTo(half_df, function(hn::PromoteUpperTo(dd, a), hn::PromoteUpperTo(dd, b)));
  return hn::Combine(df, high, low);
}

// `fast` where x is from `low` to `high`, and slow(x) elsewhere.
HWY_INLINE F32 within(F32 x, float low, float high, F32 fast, float (*slow)(float)) {
  return patched(fast, hn::And(hn::Ge(x, f32(low)), hn::Le(x, f32(high))), x, x,
                 [slow](float a, float) { return slow(a); });
}

// The same for an odd function, whose zeros keep their sign.
HWY_INLINE F32 odd_within(F32 x, float limit, F32 fast, float (*slow)(float)) {
  return hn::IfThenElse(hn::Lt(hn::Abs(x), f32(0x1p-13F)), x, within(x, -limit, limit, fast, slow));
}

template <class V, class... Higher>
HWY_INLINE V polynomial(V x, double constant, Higher... higher) {
  const V first = hn::Set(hn::DFromV<V>(), static_cast<hn::TFromV<V>>(constant));
  if constexpr (sizeof...(higher) == 0) {
    return first;
  } else {
    return hn::MulAdd(polynomial(x, higher...), x, first);
  }
}

inline constexpr float largest = std::numeric_limits<float>::max();
inline constexpr float smallest = std::numeric_limits<float>::min();
inline constexpr float infinity = std::numeric_limits<float>::infinity();

HWY_INLINE F32 sqrt(F32 x) { return hn::Sqrt(x); }
HWY_INLINE F32 rsqrt(F32 x) { return reciprocal(hn::Sqrt(x)); }
HWY_INLINE F32 exp(F32 x) { return within(x, -infinity, 88, hn::Exp(df, x), ::expf); }
HWY_INLINE F32 exp2(F32 x) { return within(x, -infinity, 127, hn::Exp2(df, x), ::exp2f); }
HWY_INLINE F32 expm1(F32 x) { return hn::CopySign(within(x, -largest, 88, hn::Expm1(df, x), ::expm1f), x); }
HWY_INLINE F32 log(F32 x) { return within(x, smallest, largest, hn::Log(df, x), ::logf); }
HWY_INLINE F32 log1p(F32 x) { return hn::CopySign(within(x, -0.99F, 1e30F, hn::Log1p(df, x), ::log1pf), x); }

// In doubles, so that powers of the base give whole numbers.
HWY_INLINE F64 wide_log2(F64 x, F64 /*unused*/) { return hn::Log2(dd, x); }
HWY_INLINE F64 wide_log10(F64 x, F64 /*unused*/) { return hn::Log10(dd, x); }
HWY_INLINE F32 log2(F32 x) { return within(x, smallest, largest, in_doubles<wide_log2>(x, x), ::log2f); }
HWY_INLINE F32 log10(F32 x) { return within(x, smallest, largest, in_doubles<wide_log10>(x, x), ::log10f); }

HWY_INLINE F64 wide_pow(F64 x, F64 y) { return hn::Exp(dd, hn::Min(hn::Mul(hn::Log(dd, x), y), f64(200))); }
HWY_INLINE F32 pow(F32 x, F32 y) {
  if (hn::AllTrue(df, hn::Eq(y, f32(2)))) return square(x);
  const auto whole = hn::Eq(hn::Floor(y), y);
  const F32 half = hn::Mul(y, f32(0.5F));
  const F32 size = hn::IfThenElse(hn::Eq(y, f32(2)), square(x), in_doubles<wide_pow>(hn::Abs(x), y));
  const auto defined = hn::Or(hn::Gt(x, f32(0)), hn::And(hn::Lt(x, f32(0)), whole));
  return patched(hn::IfThenElse(hn::Eq(hn::Floor(half), half), size, hn::CopySign(size, x)),
                 hn::And(defined, hn::And(hn::IsFinite(x), hn::IsFinite(y))), x, y, ::powf);
}

HWY_INLINE F64 wide_cbrt(F64 x, F64 /*unused*/) { return wide_pow(x, f64(1.0 / 3)); }
HWY_INLINE F32 cbrt(F32 x) {
  return hn::CopySign(within(hn::Abs(x), smallest, largest, in_doubles<wide_cbrt>(hn::Abs(x), x), ::cbrtf), x);
}

HWY_INLINE F64 wide_hypot(F64 a, F64 b) { return hn::Sqrt(hn::Add(square(a), square(b))); }
HWY_INLINE F32 hypot(F32 a, F32 b) {
  return hn::IfThenElse(hn::Or(hn::IsInf(a), hn::IsInf(b)), f32(infinity), in_doubles<wide_hypot>(a, b));
}

// Stands for rest + quarters * pi / 2.
struct Angle {
  F32 rest;
  I32 quarters;
};

// Highway's own reduction loses digits near the zeros of sine and cosine. This one works in doubles.
HWY_INLINE F64 wide_rest(F64 x, F64 quarters) {
  return hn::NegMulAdd(quarters, f64(0x1.0b4611a626331p-34), hn::NegMulAdd(quarters, f64(0x1.921fb544p0), x));
}
HWY_INLINE Angle angle(F32 x) {
  const F32 quarters = hn::Round(hn::Mul(x, f32(2 / std::numbers::pi_v<float>)));
  return {in_doubles<wide_rest>(x, quarters), hn::ConvertTo(di, quarters)};
}
inline constexpr float largest_angle = 0x1p16F;

HWY_INLINE F32 sine(Angle a, int more_quarters = 0) {
  const I32 quarters = hn::Add(a.quarters, hn::Set(di, more_quarters));
  const F32 z = square(a.rest);
  const F32 odd = hn::MulAdd(hn::Mul(a.rest, z), polynomial(z, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880), a.rest);
  const F32 even = polynomial(z, 1.0, -0.5, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800);
  const F32 size = hn::IfThenElse(hn::RebindMask(df, hn::TestBit(quarters, hn::Set(di, 1))), even, odd);
  return hn::Xor(size, hn::And(hn::BitCast(df, hn::ShiftLeft<30>(quarters)), hn::SignBit(df)));
}

HWY_INLINE F32 sin(F32 x) { return odd_within(x, largest_angle, sine(angle(x)), ::sinf); }
HWY_INLINE F32 cos(F32 x) { return within(x, -largest_angle, largest_angle, sine(angle(x), 1), ::cosf); }
HWY_INLINE F32 tan(F32 x) {
  const Angle a = angle(x);
  return odd_within(x, largest_angle, hn::Div(sine(a), sine(a, 1)), ::tanf);
}
HWY_INLINE F32 asin(F32 x) { return odd_within(x, 1, hn::Asin(df, x), ::asinf); }
HWY_INLINE F32 acos(F32 x) { return within(x, -1, 1, hn::Acos(df, x), ::acosf); }
HWY_INLINE F32 atan(F32 x) { return odd_within(x, largest, hn::Atan(df, x), ::atanf); }
HWY_INLINE F32 atan2(F32 y, F32 x) {
  const F32 slope = hn::Div(y, x);
  const F32 half_turn = hn::CopySign(f32(std::numbers::pi_v<float>), y);
  const F32 fast = hn::Add(hn::Atan(df, slope), hn::IfThenElseZero(hn::Lt(x, f32(0)), half_turn));
  return patched(fast, hn::And(hn::IsFinite(slope), hn::Ge(hn::Abs(slope), f32(smallest))), y, x, ::atan2f);
}
HWY_INLINE F32 sinh(F32 x) { return odd_within(x, 88, hn::Sinh(df, x), ::sinhf); }
HWY_INLINE F32 cosh(F32 x) {
  const F32 half = hn::Mul(hn::Exp(df, hn::Abs(x)), f32(0.5F));
  return within(x, -80, 80, hn::Add(half, hn::Div(f32(0.25F), half)), ::coshf);
}

// As in src/gpu/codegen/math/exponential.wgsl, which takes half the work of Highway's.
HWY_INLINE F32 tanh(F32 x) {
  const F32 size = hn::Abs(x);
  const F32 twice = hn::IfThenElse(hn::Gt(size, f32(10)), f32(20), hn::Add(size, size));
  // Adding this rounds to a whole number, and leaves that, with the bias of an exponent, in the low bits.
  const F32 rounder = f32(0x1.8p23F + 127);
  const F32 shifted = hn::MulAdd(twice, f32(std::numbers::log2e_v<float>), rounder);
  const F32 n = hn::Sub(shifted, rounder);
  const F32 power = hn::BitCast(df, hn::ShiftLeft<23>(hn::BitCast(du, shifted)));
  const F32 r = hn::NegMulAdd(n, f32(1.428606765e-6F), hn::NegMulAdd(n, f32(0.693145751953125F), twice));
  const F32 series = polynomial(r, 0.5, 1.666666649e-1, 4.166646543e-2, 8.333373186e-3, 1.393361389e-3, 1.984952450e-4);
  const F32 t = hn::MulAdd(power, hn::MulAdd(square(r), series, r), hn::Sub(power, f32(1)));
  return hn::CopySignToAbs(hn::Div(t, hn::Add(t, f32(2))), x);
}

HWY_INLINE F32 asinh(F32 x) { return odd_within(x, largest, hn::Asinh(df, x), ::asinhf); }
HWY_INLINE F32 acosh(F32 x) { return within(x, 1, largest, hn::Acosh(df, x), ::acoshf); }
HWY_INLINE F32 atanh(F32 x) { return odd_within(x, 0.99999994F, hn::Atanh(df, x), ::atanhf); }

// x / (1 + exp(-w)).
HWY_INLINE F32 times_sigmoid(F32 x, F32 w) {
  const F32 e = hn::Exp(df, hn::Neg(hn::Abs(w)));
  const F32 fast = hn::Div(hn::IfThenElse(hn::Lt(w, f32(0)), hn::Mul(x, e), x), hn::Add(f32(1), e));
  // Below -87, e is subnormal, though the result may not be.
  return patched(fast, hn::Ge(w, f32(-87)), x, w,
                 [](double a, double b) { return static_cast<float>(a / (1 + std::exp(-b))); });
}
HWY_INLINE F32 sigmoid(F32 x) { return times_sigmoid(f32(1), x); }
HWY_INLINE F32 silu(F32 x) { return times_sigmoid(x, x); }

HWY_INLINE F64 wide_gelu_tanh(F64 x, F64 /*unused*/) {
  constexpr double a = 1.5957691216057308;
  const F64 w = hn::Mul(x, polynomial(square(x), a, a * 0.044715));
  const F64 e = hn::Exp(dd, hn::Neg(hn::Abs(w)));
  return hn::Div(hn::IfThenElse(hn::Lt(x, f64(0)), hn::Mul(x, e), x), hn::Add(f64(1), e));
}
HWY_INLINE F32 gelu_tanh(F32 x) { return in_doubles<wide_gelu_tanh>(x, x); }

// P(Z > a) for a standard normal Z and a >= 0, over exp(-a^2 / 2): see times_normal_tail in
// src/gpu/codegen/math/exponential.wgsl.
template <class V>
HWY_INLINE V scaled_normal_tail(V a) {
  const auto number = [](hn::TFromV<V> value) HWY_ATTR { return hn::Set(hn::DFromV<V>(), value); };
  const V shifted = hn::Add(a, number(3));
  const V u = hn::MulSub(hn::Div(a, shifted), number(2), number(1));
  const V g =
      polynomial(u, 7.290836905e-1, -5.093319895e-1, 2.300176902e-1, -4.726274251e-2, -1.046241730e-2, 6.969744390e-3,
                 1.024526898e-3, -1.033885550e-3, -2.449324586e-4, 1.326765019e-4, 5.524718619e-5);
  return hn::Div(g, shifted);
}

HWY_INLINE F64 normal_tail(F64 a) {
  const F64 finite = hn::IfThenElse(hn::IsInf(a), f64(0), a);
  return hn::Mul(scaled_normal_tail(finite), hn::Exp(dd, hn::Mul(square(a), f64(-0.5))));
}

HWY_INLINE F64 wide_gelu(F64 x, F64 /*unused*/) {
  const F64 tail = normal_tail(hn::Abs(x));
  return hn::Mul(x, hn::IfThenElse(hn::Lt(x, f64(0)), tail, hn::Sub(f64(1), tail)));
}

HWY_INLINE F32 gelu(F32 x) {
  const F32 a = hn::Abs(x);
  if (!HWY_NATIVE_FMA) return in_doubles<wide_gelu>(x, x);  // It takes that to square exactly.
  const F32 high = square(a);
  const F32 power = hn::Exp(df, hn::Mul(high, f32(-0.5F)));
  const F32 exact = hn::MulAdd(hn::Mul(hn::MulSub(a, a, high), f32(-0.5F)), power, power);
  const F32 tail = hn::Mul(scaled_normal_tail(a), exact);
  const F32 fast = hn::Mul(x, hn::IfThenElse(hn::Lt(x, f32(0)), tail, hn::Sub(f32(1), tail)));
  const auto is_near = hn::Lt(a, f32(12));  // The tail is subnormal soon after.
  return hn::AllTrue(df, is_near) ? fast : hn::IfThenElse(is_near, fast, in_doubles<wide_gelu>(x, x));
}

HWY_INLINE F64 wide_erf(F64 a, F64 /*unused*/) {
  const F64 near_zero = polynomial(square(a), 1.128379166, -3.761262557e-1, 1.128358225e-1, -2.685369110e-2,
                                   5.188098889e-3, -8.008189323e-4, 7.847259127e-5);
  const F64 far = hn::NegMulAdd(f64(2), normal_tail(hn::Mul(a, f64(std::numbers::sqrt2))), f64(1));
  return hn::IfThenElse(hn::Lt(a, f64(1)), hn::Mul(a, near_zero), far);
}
HWY_INLINE F32 erf(F32 x) { return hn::CopySign(in_doubles<wide_erf>(hn::Abs(x), x), x); }
