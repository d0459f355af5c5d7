// Logarithms, and the functions that are made of them.

// Stands for m * 2^power, with m from sqrt(1/2) to sqrt(2).
struct Centred { m: f32, power: f32 }

fn centred(x: f32) -> Centred {
  let power = bitcast<i32>(size_bits(x) - 0x3f3504f3u) >> 23u;
  return Centred(from_bits(size_bits(x) - (bitcast<u32>(power) << 23u)), f32(power));
}

// ln(m) = s * (2 + log_series(s * s)), where s = (m - 1) / (m + 1).
fn log_series(z: f32) -> f32 { return keep(z * (2.0 / 3.0 + z * (2.0 / 5.0 + z * (2.0 / 7.0 + z * (2.0 / 9.0 + z * (2.0 / 11.0)))))); }

// As 2 s = f - s f, the error of the division reaches only the smaller term.
fn log_near_one(m: f32) -> f32 {
  let f = keep(m - 1.0);
  let s = f / keep(2.0 + f);
  return keep(f - keep(s * keep(f - log_series(s * s))));
}

// `result`, unless x is not a positive normal number.
fn logarithm_of(x: f32, result: f32) -> f32 {
  return pick(nan_if(pick(result, x, bits(x) == INFINITY), bits(x) > INFINITY), from_bits(SIGN | INFINITY), size_bits(x) < SMALLEST);
}

fn log_f32(x: f32) -> f32 {
  let c = centred(x);
  return logarithm_of(x, c.power * LN2_HEAD + keep(log_near_one(c.m) + c.power * LN2_REST));
}

fn log2_f32(x: f32) -> f32 {
  let c = centred(x);
  return logarithm_of(x, c.power + log_near_one(c.m) * LOG2_E);
}

// Of the size of a normal number.
fn wide_log2(x: f32) -> vec2f {
  let c = centred(x);
  let above = keep(c.m - 1.0);
  let below = head(c.m + 1.0);
  let below_rest = keep(c.m - keep(below - 1.0));
  let inverse = 1.0 / keep(c.m + 1.0);
  let s_head = head(above * inverse);
  let s_rest = keep(keep(keep(above - s_head * below) - s_head * below_rest) * inverse);
  let s = keep(s_head + s_rest);
  let half_log = wide_sum(vec2f(s_head, s_rest), vec2f(keep(0.5 * s * log_series(s * s)), 0.0));
  return wide_sum(vec2f(c.power, 0.0), wide_product(half_log, vec2f(2.8857421875, -3.521057079e-4)));
}

// Wide, so that powers of ten give whole numbers.
fn log10_f32(x: f32) -> f32 {
  let result = wide_product(wide_log2(x), vec2f(0.301025390625, 4.605039067e-6));
  return logarithm_of(x, result.x + result.y);
}

fn log1p_f32(x: f32) -> f32 {
  let u = keep(1.0 + x);
  let lost = keep(x - keep(u - 1.0)) / u;
  let plain = (size_bits(x) > bits(0x1p24f)) | (size_bits(u) == 0u);
  return pick(keep(log_f32(u)) + pick(lost, 0.0, plain), x, size_bits(x) < bits(0x1p-24f));
}

fn asinh_f32(x: f32) -> f32 {
  let a = magnitude(x);
  if (bits(a) > bits(4096.0)) { return with_sign(keep(log_f32(a)) + LN2, x); }
  return with_sign(log1p_f32(keep(a + a * a / keep(1.0 + sqrt_f32(1.0 + a * a)))), x);
}

fn acosh_f32(x: f32) -> f32 {
  if (bits(x) > bits(4096.0)) { return nan_if(keep(log_f32(x)) + LN2, has_sign(x)); }
  let t = keep(x - 1.0);
  return nan_if(log1p_f32(keep(t + sqrt_f32(t * keep(t + 2.0)))), bits(x) < ONE);
}

fn atanh_f32(x: f32) -> f32 {
  let a = magnitude(x);
  return nan_if(with_sign(0.5 * log1p_f32(divide(2.0 * a, keep(1.0 - a))), x), bits(a) > ONE);
}

// C's pow.
fn pow_f32(x: f32, y: f32) -> f32 {
  let whole = rounded(y, floor(y)) == y;
  if (whole & (bits(y) <= bits(8.0))) {
    // Multiplying is fast, and exact wherever the result can be.
    let n = u32(y);
    let second = keep(x * x);
    let fourth = keep(second * second);
    let low = keep(pick(1.0, x, (n & 1u) != 0u) * pick(1.0, second, (n & 2u) != 0u));
    return keep(low * pick(pick(1.0, fourth, (n & 4u) != 0u), fourth * fourth, n == 8u));
  }
  if ((bits(x) == ONE) | (size_bits(y) == 0u)) { return 1.0; }
  if (!ordered(x, y)) { return from_bits(NAN); }
  let extreme = (size_bits(x) < SMALLEST) | (size_bits(x) == INFINITY);
  if (has_sign(x) & !whole & !extreme) { return from_bits(NAN); }

  // From 2^32 up, every exponent overflows or underflows unless the base is -1.
  let capped = with_sign(bitcast<f32>(min(size_bits(y), bits(0x1p32f))), y);
  let power = wide_product(vec2f(capped, 0.0), wide_log2(x));
  let grows = (size_bits(x) > ONE) != has_sign(y);
  let size = pick(wide_exp2(power), from_bits(select(0u, INFINITY, grows)), extreme | (abs(power.x + power.y) > 200.0));
  let odd = whole & (size_bits(y) < bits(0x1p24f)) & ((u32(magnitude(y)) & 1u) != 0u);
  return pick(size, negate(size), odd & has_sign(x));
}
