// For an adapter whose own f64 may take subnormal numbers for 0. Where that could matter, words do the work.

fn add_f64(a: vec2u, b: vec2u) -> vec2u {
  if ((max(exponent64(a), exponent64(b)) < -960) & !(is_zero64(a) & is_zero64(b))) { return add_words(a, b); }
  return add64(a, b);
}

fn multiply_f64(a: vec2u, b: vec2u) -> vec2u {
  if (min(min(exponent64(a), exponent64(b)), exponent64(a) + exponent64(b)) < -1022) { return multiply_words(a, b); }
  return mul64(a, b);
}
