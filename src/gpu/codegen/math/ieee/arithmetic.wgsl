// For an adapter whose instructions are known to follow IEEE, where WGSL does not ask for that. Each function here takes
// the place of its namesake.

// As fma rounds once, it gives a remainder exactly, while nothing is near the ends of the range.
fn is_moderate(x: f32) -> bool { return (bits(x) << 1u) - (67u << 24u) < (120u << 24u); }

fn divide(a: f32, b: f32) -> f32 {
  if (!(is_moderate(b) & (is_moderate(a) | (size_bits(a) == 0u)))) { return any_quotient(a, b); }
  let inverse = keep(1.0 / b);
  let guess = keep(a * inverse);
  return with_sign(fma(keep(fma(-guess, b, a)), inverse, guess), guess);
}

fn sqrt_f32(x: f32) -> f32 {
  if (bits(x) - (47u << 23u) >= (200u << 23u)) { return any_root(x); }
  let inverse = keep(inverseSqrt(x));
  let guess = keep(x * inverse);
  return keep(fma(keep(fma(-guess, guess, x)), 0.5 * inverse, guess));
}

fn falling_exp(x: f32) -> f32 { return exp2(keep(x) * LOG2_E); }

fn encode_float16(x: f32) -> u32 { return pack2x16float(vec2f(keep(x), 0.0)) + p.zero; }

fn decode_float16(h: u32) -> f32 { return keep(unpack2x16float(h).x); }
