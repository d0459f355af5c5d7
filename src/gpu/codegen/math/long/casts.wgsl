// Casts to and from 64 bits. They work on words everywhere, so they round and saturate alike on every adapter.

fn f64_of_f32(x: f32) -> vec2u {
  let size = size_bits(x);
  let zeros = select(0u, countLeadingZeros(size | 1u) - 8u, size < SMALLEST);
  let bias = select(select((896u - zeros) << 20u, 0u, size == 0u), 0x70000000u, size >= INFINITY);
  return vec2u((size << zeros) << 29u, (((size << zeros) >> 3u) + bias) | (bits(x) & SIGN));
}

fn f32_of_f64(x: vec2u, to_odd: bool) -> f32 {
  let power = exponent64(x);
  // With two bits more than fit.
  let kept = shift_sticky(mantissa64(x), u32(27 + max(-126 - power, 0))).x;
  let near = select((kept + 1u + ((kept >> 2u) & 1u)) >> 2u, (kept >> 2u) | u32((kept & 3u) != 0u), to_odd);
  let size = select(near + (u32(max(power, -126) + 126) << 23u), select(INFINITY, NAN, is_nan64(x)), power > 127);
  return from_bits(size | (x.y & SIGN));
}

fn f64_of_u64(a: vec2u) -> vec2u { return pack64(0u, normalised(a, 0)); }

fn f64_of_i64(a: vec2u) -> vec2u { return pack64(a.y, normalised(size_i64(a), 0)); }

fn f32_of_u64(a: vec2u) -> f32 {
  let size = normalised(a, 0);
  return keep(f32((size.top.y >> 1u) | u32(((size.top.y & 1u) | size.top.x) != 0u)) * two_to(size.power - 30));
}

fn f32_of_i64(a: vec2u) -> f32 { return bitcast<f32>(bits(f32_of_u64(size_i64(a))) | (a.y & SIGN)); }

// Of |x|: it truncates and saturates, and NaN gives 0.
fn whole_part(x: vec2u) -> vec2u {
  let power = exponent64(x);
  let part = shift_down(shift_up(mantissa64(x), 11u), u32(63 - clamp(power, 0, 63)));
  return select(select(part, ~vec2u(), power > 63), vec2u(), (power < 0) | is_nan64(x));
}

fn u64_of_f64(x: vec2u) -> vec2u { return select(whole_part(x), vec2u(), has_sign64(x)); }

fn i64_of_f64(x: vec2u) -> vec2u {
  let size = whole_part(x);
  return select(negate_if(size, has_sign64(x)), select(~vec2u(0u, SIGN), vec2u(0u, SIGN), has_sign64(x)), size.y >= SIGN);
}

fn u32_of_f64(x: vec2u) -> u32 {
  let size = u64_of_f64(x);
  return select(size.x, 0xffffffffu, size.y != 0u);
}

fn i32_of_f64(x: vec2u) -> i32 {
  let size = min(u32_of_f64(size64(x)), ~SIGN + u32(has_sign64(x)));
  return bitcast<i32>(select(size, 0u - size, has_sign64(x)));
}
