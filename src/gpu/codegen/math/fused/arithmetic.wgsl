// For an adapter whose fma rounds once, and so gives a remainder exactly. That holds while nothing is near the ends of the range.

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
