// float64 values, handled by their words. In this folder `1.5lf` stands for such a value: see link.cpp.

const ONE64 = 1.0lf;

const INFINITY64 = vec2u(0u, 0x7ff00000u);

const NAN64 = vec2u(0u, 0x7ff80000u);

fn size64(x: vec2u) -> vec2u { return vec2u(x.x, x.y & ~SIGN); }

fn has_sign64(x: vec2u) -> bool { return x.y >= SIGN; }

// As in from_bits, the compiler must not see what this is.
fn negate64(x: vec2u) -> vec2u { return vec2u(x.x, x.y ^ (SIGN + p.zero)); }

fn with_sign64(size: vec2u, x: vec2u) -> vec2u { return vec2u(size.x, (size.y & ~SIGN) | (x.y & SIGN)); }

fn is_zero64(x: vec2u) -> bool { return (x.x | (x.y << 1u)) == 0u; }

fn is_finite64(x: vec2u) -> bool { return size64(x).y < INFINITY64.y; }

fn is_inf64(x: vec2u) -> bool { return all(size64(x) == INFINITY64); }

fn is_nan64(x: vec2u) -> bool { return (size64(x).y | u32(x.x != 0u)) > INFINITY64.y; }

fn nan_if64(x: vec2u, condition: bool) -> vec2u { return select(x, NAN64, condition); }

// Whether |x| is over a positive limit, or NaN.
fn exceeds(x: vec2u, limit: vec2u) -> bool { return less_u64(limit, size64(x)); }

// x, or the limit with its sign.
fn capped(x: vec2u, limit: vec2u) -> vec2u { return select(x, with_sign64(limit, x), size64(x).y >= limit.y); }

// -1023 for 0 and subnormal numbers.
fn exponent64(x: vec2u) -> i32 { return i32(size64(x).y >> 20u) - 1023; }

// For n from -1022 to 1023.
fn two_to64(n: i32) -> vec2u { return vec2u(0u, u32(n + 1023) << 20u); }

fn equal_f64(a: vec2u, b: vec2u) -> bool { return all(float_order64(a) == float_order64(b)) & !is_nan64(a); }

fn less_f64(a: vec2u, b: vec2u) -> bool { return less_u64(float_order64(a), float_order64(b)) & !is_nan64(a) & !is_nan64(b); }

fn at_most_f64(a: vec2u, b: vec2u) -> bool { return !less_u64(float_order64(b), float_order64(a)) & !is_nan64(a) & !is_nan64(b); }

// An unsigned number that sorts as the float does, with -0 below 0.
fn float_rank64(x: vec2u) -> vec2u { return select(x | vec2u(0u, SIGN), ~x, has_sign64(x)); }

fn minimum_f64(a: vec2u, b: vec2u) -> vec2u {
  return nan_if64(select(a, b, less_u64(float_rank64(b), float_rank64(a))), is_nan64(a) | is_nan64(b));
}

fn maximum_f64(a: vec2u, b: vec2u) -> vec2u {
  return nan_if64(select(a, b, less_u64(float_rank64(a), float_rank64(b))), is_nan64(a) | is_nan64(b));
}

fn sign_f64(x: vec2u) -> vec2u { return select(select(with_sign64(ONE64, x), vec2u(), is_zero64(x)), x, is_nan64(x)); }

// A whole number: the next away from 0, the nearest, or else the next toward 0.
fn whole64(x: vec2u, away: bool, nearest: bool) -> vec2u {
  let power = exponent64(x);
  let fraction = shift_down(vec2u(0xffffffffu, 0xfffffu), u32(clamp(power, 0, 52)));
  let odd = any((x & shift_up(vec2u(1u, 0u), u32(52 - clamp(power, 0, 52)))) != vec2u());
  let bias = select(select(vec2u(), fraction, away), add_u64(shift_down(fraction, 1u), vec2u(u32(odd), 0u)), nearest);
  let small = select(vec2u(), ONE64, select(away & !is_zero64(x), exceeds(x, 0.5lf), nearest));
  return select(select(add_u64(x, bias) & ~fraction, with_sign64(small, x), power < 0), x, power >= 52);
}

// Stands for top * 2^(power - 63). The highest bit of `top` is set, unless it is 0.
struct Unpacked { top: vec2u, power: i32 }

// whole * 2^power.
fn normalised(whole: vec2u, power: i32) -> Unpacked {
  let zeros = leading_zeros(whole);
  return Unpacked(shift_up(whole, zeros), power + 63 - i32(zeros));
}

fn mantissa64(x: vec2u) -> vec2u { return vec2u(x.x, (x.y & 0xfffffu) | select(0x100000u, 0u, exponent64(x) == -1023)); }

// The size of a finite x.
fn unpack64(x: vec2u) -> Unpacked {
  if (exponent64(x) == -1023) { return normalised(size64(x), -1074); }
  return Unpacked(vec2u(x.x << 11u, (x.y << 11u) | (x.x >> 21u) | SIGN), exponent64(x));
}

// Shifts down by any count, and sets the lowest bit if anything is lost. That is all that rounding needs of it.
fn shift_sticky(a: vec2u, count: u32) -> vec2u {
  let n = min(count, 63u);
  let kept = shift_down(a, n);
  return kept | vec2u(u32(any(shift_up(kept, n) != a)), 0u);
}

// Rounds to the nearest, ties to even. The sign is the highest bit of `sign`.
fn pack64(sign: u32, size: Unpacked) -> vec2u {
  var top = size.top;
  if (size.power < -1022) { top = shift_sticky(top, u32(-1022 - size.power)); }
  let up = (top.x & 0x7ffu) + ((top.x >> 11u) & 1u) > 0x400u;
  // The leading bit adds 1 to the exponent.
  let high = (top.y >> 11u) + (u32(max(size.power, -1022) + 1022) << 20u);
  let finite = add_u64(vec2u((top.x >> 11u) | (top.y << 21u), high), vec2u(u32(up), 0u));
  return select(select(finite, INFINITY64, size.power > 1023), vec2u(), size.top.y == 0u) | vec2u(0u, sign & SIGN);
}

// x * 2^n, correctly rounded.
fn scale64(x: vec2u, n: i32) -> vec2u {
  if ((u32(exponent64(x) + 1022) < 2046u) & (u32(exponent64(x) + n + 1022) < 2046u)) { return x + vec2u(0u, u32(n) << 20u); }
  let size = unpack64(x);
  return select(x, pack64(x.y, Unpacked(size.top, size.power + n)), is_finite64(x));
}
