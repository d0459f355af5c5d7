// Angles of any size.

// Stands for rest + quarters * pi / 2, with |rest| up to about pi / 4.
struct Angle { rest: f32, quarters: u32 }

// The bits of 2 / pi, after a word of zeros.
const TWO_OVER_PI = array<u32, 8>(0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu);

fn two_over_pi_from(bit: u32) -> u32 {
  return (TWO_OVER_PI[bit >> 5u] << (bit & 31u)) | ((TWO_OVER_PI[(bit >> 5u) + 1u] >> 1u) >> (31u - (bit & 31u)));
}

// Payne and Hanek's way: multiply the mantissa by just those 96 bits of 2 / pi that do not give whole turns.
fn large_angle(a: f32) -> Angle {
  let m = mantissa(a);
  let first = u32(min(exponent(a), 127) + 7);
  let middle = two_over_pi_from(first + 32u);
  var low = m * middle + high_product(m, two_over_pi_from(first + 64u));
  var high = m * two_over_pi_from(first) + high_product(m, middle) + u32(low < m * middle);
  let quarters = (high + 0x20000000u) >> 30u;
  high -= quarters << 30u;
  let negative = high >= SIGN;
  if (negative) { high = ~high; low = ~low; }
  let size = keep(keep(f32(high)) + f32(low) * 0x1p-32f) * (1.5707963267948966 * 0x1p-30);
  return Angle(select(size, -size, negative), quarters);
}

// Of the size of x.
fn angle(x: f32) -> Angle {
  let a = magnitude(x);
  if (bits(a) > bits(200.0)) { return large_angle(a); }
  // pi / 2 in parts, of which all but the last have exact products with k.
  let k = round(a * 0.6366197723675814);
  let rest = keep(keep(keep(a - k * 0x1.922p0f) + k * 0x1.2aeep-18f) + k * 0x1.e974p-35f) - k * 0x1.1a6264p-54f;
  return Angle(keep(rest), u32(k));
}

fn sine_near_zero(r: f32) -> f32 {
  let z = r * r;
  return r + r * z * (-1.0 / 6.0 + z * (1.0 / 120.0 + z * (-1.0 / 5040.0 + z * (1.0 / 362880.0))));
}

fn cosine_near_zero(r: f32) -> f32 {
  let z = r * r;
  return 1.0 + z * (-0.5 + z * (1.0 / 24.0 + z * (-1.0 / 720.0 + z * (1.0 / 40320.0 - z * (1.0 / 3628800.0)))));
}

fn sine(a: Angle) -> f32 {
  let size = select(sine_near_zero(a.rest), cosine_near_zero(a.rest), (a.quarters & 1u) != 0u);
  return bitcast<f32>(bits(size) ^ ((a.quarters << 30u) & SIGN));
}

fn cosine(a: Angle) -> f32 { return sine(Angle(a.rest, a.quarters + 1u)); }

// Finishes an odd function of x, given its value at the size of x.
fn odd_in(x: f32, value: f32) -> f32 {
  return nan_if(bitcast<f32>(bits(value) ^ (bits(x) & SIGN)), size_bits(x) >= INFINITY);
}

fn sin_f32(x: f32) -> f32 { return odd_in(x, sine(angle(x))); }

fn cos_f32(x: f32) -> f32 { return nan_if(cosine(angle(x)), size_bits(x) >= INFINITY); }

fn tan_f32(x: f32) -> f32 {
  let a = angle(x);
  return odd_in(x, divide(sine(a), cosine(a)));
}

// sqrt(1 - x * x), without cancellation.
fn other_leg(x: f32) -> f32 { return sqrt_f32(keep(1.0 - x) * keep(1.0 + x)); }

fn atan2_f32(y: f32, x: f32) -> f32 {
  let larger = bitcast<f32>(max(size_bits(x), size_bits(y)));
  let smaller = bitcast<f32>(min(size_bits(x), size_bits(y)));
  // Past pi / 8, measure from the diagonal. Scaling keeps the sum finite.
  let scaled = keep(scale(smaller, -exponent(larger)));
  let infinite = bits(smaller) == INFINITY;
  let diagonal = infinite | ((bits(larger) < INFINITY) & (scaled > 0.41421356 * significand(larger)));
  var t = divide(pick(smaller, scaled - significand(larger), diagonal), pick(larger, scaled + significand(larger), diagonal));
  t = pick(t, 0.0, infinite | (bits(larger) < SMALLEST));
  let z = t * t;
  let series = t * z * (-3.333333328e-1 + z * (1.999997696e-1 + z * (-1.428413699e-1 + z * (1.107112788e-1 + z * (-8.623051713e-2 + z * 5.044235565e-2)))));

  // The angle is eighths * pi / 4, plus or minus atan(t).
  let steep = size_bits(y) > size_bits(x);
  var eighths = f32(diagonal);
  eighths = select(eighths, 2.0 - eighths, steep);
  eighths = select(eighths, 4.0 - eighths, has_sign(x));
  let turn = select(1.0, -1.0, steep != has_sign(x));
  let small = keep(turn * t + keep(turn * series + eighths * -2.227227552e-6));
  return nan_if(with_sign(eighths * 0.785400390625 + small, y), is_nan(larger));
}
