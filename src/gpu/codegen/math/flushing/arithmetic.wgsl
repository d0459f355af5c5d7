// For an adapter whose own f64 may take subnormal numbers for 0. Where that could matter, the work is done 2^256 times
// too large.

const LIFT64 = 256u << 20u;

// The lowest bit of an exponent, in the high word.
const LEADING64 = 1u << 20u;

// A subnormal x is given a leading bit, which is then subtracted.
fn lifted64(x: vec2u) -> vec2u {
  let is_low = size64(x).y < LEADING64;
  let step = LIFT64 + select(0u, LEADING64, is_low);
  return add64(x + vec2u(0u, step), vec2u(0u, select(0u, step | (~x.y & SIGN), is_low)));
}

// The way back. Adding the leading bit rounds a subnormal result.
fn dropped64(x: vec2u) -> vec2u {
  let is_low = size64(x).y < LIFT64 + LEADING64;
  let step = LIFT64 + select(0u, LEADING64, is_low);
  return add64(x, vec2u(0u, select(0u, step | (x.y & SIGN), is_low))) - vec2u(0u, step);
}

fn add_f64(a: vec2u, b: vec2u) -> vec2u {
  if ((max(exponent64(a), exponent64(b)) < -960) & !(is_zero64(a) & is_zero64(b))) {
    return dropped64(add64(lifted64(a), lifted64(b)));
  }
  return add64(a, b);
}

// mantissa64(x) / 2^52.
fn significand64(x: vec2u) -> vec2u {
  return add64(vec2u(x.x, (x.y & (LEADING64 - 1u)) | ONE64.y), select(vec2u(), -1.0lf, size64(x).y < LEADING64));
}

// For factors of which one, or the product, is below the normal numbers.
fn small_product(a: vec2u, b: vec2u) -> vec2u {
  let near = mul64(significand64(a), significand64(b));
  let power = max(max(exponent64(a), -1022) + max(exponent64(b), -1022), -1100);
  // `near` is rounded already, and must not be left on a tie that the true product is not on. The low bits of that
  // tell which way to step.
  let lost = subtract_u64(multiply_u64(mantissa64(a), mantissa64(b)), shift_up(mantissa64(near), u32(exponent64(near) + 52) & 63u));
  let spare_bits = -1022 - power - exponent64(near);
  let steps = (spare_bits > 0) & ((spare_bits == 1) == ((near.x & 1u) != 0u)) & (exponent64(near) > -52);
  let size = dropped64(add_u64(near, select(vec2u(), sign_i64(lost), steps)) + vec2u(0u, LIFT64 + (u32(power) << 20u)));
  let is_finite = is_finite64(a) & is_finite64(b);
  let result = with_sign64(select(INFINITY64, select(size, vec2u(), is_zero64(near)), is_finite), a ^ b);
  return nan_if64(result, is_nan64(a) | is_nan64(b) | (is_zero64(near) & !is_finite));
}

fn multiply_f64(a: vec2u, b: vec2u) -> vec2u {
  if (min(min(exponent64(a), exponent64(b)), exponent64(a) + exponent64(b)) < -1022) { return small_product(a, b); }
  return mul64(a, b);
}
