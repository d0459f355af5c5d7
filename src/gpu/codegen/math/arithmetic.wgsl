// Division and roots. The built-ins may be off by a few ULP, which would make 6 / 3 less than 2, so each result is
// corrected by its exact remainder. Subnormals count as zero.

fn divide(a: f32, b: f32) -> f32 { return any_quotient(a, b); }

fn sqrt_f32(x: f32) -> f32 { return any_root(x); }

fn any_quotient(a: f32, b: f32) -> f32 {
  let inverse = 1.0 / significand(b);
  let guess = u32(significand(a) * inverse * 0x1p24f) & ~3u;
  let rest = bitcast<i32>((mantissa(a) << 24u) - guess * mantissa(b));
  let quotient = keep(f32(guess)) + keep(f32(rest) * inverse * 0x1p-23f);
  let shift = exponent(a) - exponent(b) - 24;
  let power = exponent(quotient) + shift;
  let zero = (size_bits(a) < SMALLEST) | (size_bits(b) == INFINITY);
  let infinite = (size_bits(a) == INFINITY) | (size_bits(b) < SMALLEST);
  var size = select(select(bits(quotient) + (bitcast<u32>(shift) << 23u), 0u, power < -126), INFINITY, power > 127);
  size = select(select(size, 0u, zero), INFINITY, infinite);
  return from_bits(select(size | ((bits(a) ^ bits(b)) & SIGN), NAN, (zero & infinite) | !ordered(a, b)));
}

fn any_root(x: f32) -> f32 {
  let odd = u32(exponent(x) & 1);
  let m = bitcast<f32>(bits(significand(x)) + (odd << 23u));
  let inverse = inverseSqrt(m);
  let guess = min(u32(m * inverse * 0x1p23f), 0xffffffu);
  let rest = bitcast<i32>((mantissa(x) << (23u + odd)) - guess * guess);
  let root = keep(keep(f32(guess)) + keep(f32(rest) * inverse * 0x1p-24f)) * two_to((exponent(x) >> 1u) - 23);
  return pick(nan_if(pick(root, x, bits(x) == INFINITY), bits(x) > INFINITY), with_sign(0.0, x), size_bits(x) < SMALLEST);
}

fn cbrt_f32(x: f32) -> f32 {
  let thirds = u32(exponent(x) + 129) / 3u;
  let m = significand(x) * two_to(exponent(x) + 129 - i32(thirds) * 3);
  // A guess of 8 bits has an exact cube.
  let guess = keep(round(exp2(log2(m) * (1.0 / 3.0)) * 128.0) / 128.0);
  let cube = keep(guess * guess * guess);
  let d = keep(m - cube) / cube;
  let root = keep(guess + keep(guess * d * (1.0 / 3.0 + d * (-1.0 / 9.0 + d * (5.0 / 81.0))))) * two_to(i32(thirds) - 43);
  return pick(with_sign(pick(root, 0.0, size_bits(x) < SMALLEST), x), x, size_bits(x) >= INFINITY);
}

fn hypot_f32(a: f32, b: f32) -> f32 {
  let larger = bitcast<f32>(max(size_bits(a), size_bits(b)));
  let x = scale(a, -exponent(larger));
  let y = scale(b, -exponent(larger));
  let finite = scale(sqrt_f32(x * x + y * y), exponent(larger));
  let infinite = (size_bits(a) == INFINITY) | (size_bits(b) == INFINITY);
  return pick(nan_if(finite, is_nan(larger)), from_bits(INFINITY), infinite);
}

// What is left by a tiny divisor could be subnormal, so remainders are worked out 2^headroom(b) times too large.
fn headroom(b: f32) -> i32 { return select(0, 60, exponent(b) < -60); }

// C's fmod, which is exact: long division of the mantissas, 8 bits a turn.
fn scaled_remainder(a: f32, b: f32) -> f32 {
  if ((size_bits(a) >= INFINITY) | is_nan(b) | (size_bits(b) < SMALLEST)) { return from_bits(NAN); }
  if (size_bits(a) < size_bits(b)) { return scale(a, headroom(b)); }
  var rest = mantissa(a) % mantissa(b);
  for (var left = exponent(a) - exponent(b); left > 0; left -= 8) { rest = (rest << u32(min(left, 8))) % mantissa(b); }
  return with_sign(scale(f32(rest), exponent(b) - 23 + headroom(b)), a);
}

fn remainder_f32(a: f32, b: f32) -> f32 {
  let rest = keep(scaled_remainder(a, b));
  let floored = pick(rest, rest + keep(scale(b, headroom(b))), has_sign(rest) != has_sign(b));
  return pick(scale(floored, -headroom(b)), with_sign(0.0, b), size_bits(rest) == 0u);
}

// As Python's: consistent with remainder_f32, where floor(a / b) would not be.
fn floor_divide_f32(a: f32, b: f32) -> f32 {
  if (size_bits(b) < SMALLEST) { return divide(a, b); }
  let rest = keep(scaled_remainder(a, b));
  let borrows = (size_bits(rest) != 0u) & (has_sign(rest) != has_sign(b));
  let near = keep(divide(keep(keep(scale(a, headroom(b))) - rest), scale(b, headroom(b))) - f32(borrows));
  let below = floor(near);
  let whole = pick(below + f32(keep(near - below) > 0.5), near, size_bits(near) >= 0x4b000000u);
  return pick(whole, from_bits((bits(a) ^ bits(b)) & SIGN), size_bits(whole) == 0u);
}

fn smoothstep_f32(edge0: f32, edge1: f32, x: f32) -> f32 {
  let t = divide(keep(x - keep(edge0)), keep(edge1 - keep(edge0)));
  let inside = pick(pick(t, 1.0, bits(t) > ONE), 0.0, has_sign(t));
  return nan_if(inside * keep(inside * keep(3.0 - 2.0 * inside)), is_nan(t));
}
