// Logarithms in float64, and the functions that are made of them.

// 2 (atanh(h) - h) / h^3, in h^2.
series log_series64 = 0.6666666666666666lf, 0.4lf, 0.2857142857142857lf, 0.2222222222222222lf, 0.18181818181818182lf,
  0.15384615384615385lf, 0.13333333333333333lf, 0.11764705882352941lf, 0.10526315789473684lf, 0.09523809523809523lf,
  0.08695652173913043lf;

// ln |x|, with a head of 26 bits, for a finite x that is not 0.
//
// With x = m * 2^power, ln(m) = 2 atanh(s) for s = (m - 1) / (m + 1). That is 2 atanh(h) + 2 atanh(t), where h is the
// first 17 bits of s, so that its cube is exact, and t is tiny.
fn wide_log64(x: vec2u) -> Wide {
  let size = unpack64(x);
  let halves = size.top.y > 0xb504f333u;
  let f = sub64(shift_down(size.top, 11u) + vec2u(0u, select(0x3fe00000u, 0x3fd00000u, halves)), ONE64);
  let rough = f32_of_f64(f, false);
  let h = f64_of_f32(bitcast<f32>(bits(rough / (2.0 + rough)) & 0xffffff80u));
  let minus_h = negate64(h);
  let above = mad64(minus_h, sub64(f, head64(f)), mad64(minus_h, head64(f), mad64(minus_h, 2.0lf, f)));
  let t = divide_f64(above, mad64(minus_h, f, add64(f, 2.0lf)));
  let square = mul64(h, h);
  let curve = mul64(mul64(square, h), log_series64(square));
  let power = f64_of_f32(f32(size.power + i32(halves)));
  let whole = mad64(power, LN2_64.head, mul64(h, 2.0lf));
  let small = mad64(t, mad64(mul64(t, t), 0.6666666666666666lf, 2.0lf), mul64(power, LN2_64.rest));
  let head = head64(add64(add64(whole, curve), small));
  return Wide(head, add64(add64(sub64(whole, head), curve), small));
}

// `result`, unless x is not positive and finite.
fn logarithm_of64(x: vec2u, result: vec2u) -> vec2u {
  return select(nan_if64(select(x, result, is_finite64(x)), has_sign64(x)), INFINITY64 | vec2u(0u, SIGN), is_zero64(x));
}

fn log_f64(x: vec2u) -> vec2u { return logarithm_of64(x, wide_value(wide_log64(x))); }

fn log2_f64(x: vec2u) -> vec2u {
  return logarithm_of64(x, wide_value(wide_product64(wide_log64(x), Wide(1.4426950216293335lf, 1.9259629911266175e-08lf))));
}

fn log10_f64(x: vec2u) -> vec2u {
  return logarithm_of64(x, wide_value(wide_product64(wide_log64(x), Wide(0.4342944771051407lf, 4.798111141615973e-09lf))));
}

fn log1p_f64(x: vec2u) -> vec2u {
  let u = add64(ONE64, x);
  let lost = select(divide_f64(sub64(x, sub64(u, ONE64)), u), vec2u(), exponent64(x) > 52);
  let log = wide_log64(u);
  return select(logarithm_of64(u, add64(log.head, add64(log.rest, lost))), x, is_tiny64(x));
}

// For huge arguments, both of these are ln(2 x).
fn asinh_f64(x: vec2u) -> vec2u {
  let a = size64(x);
  let huge = exponent64(x) > 60;
  let square = mul64(a, a);
  let more = select(divide_f64(square, add64(ONE64, sqrt_f64(add64(ONE64, square)))), vec2u(), huge);
  let size = add64(log1p_f64(add64(a, more)), select(vec2u(), 0.6931471805599453lf, huge));
  return select(with_sign64(size, x), x, is_tiny64(x));
}

fn acosh_f64(x: vec2u) -> vec2u {
  let t = sub64(x, ONE64);
  let huge = exponent64(x) > 60;
  let more = select(sqrt_f64(mul64(t, add64(t, 2.0lf))), vec2u(), huge);
  return nan_if64(add64(log1p_f64(add64(t, more)), select(vec2u(), 0.6931471805599453lf, huge)), has_sign64(t));
}

fn atanh_f64(x: vec2u) -> vec2u {
  let a = size64(x);
  let size = mul64(0.5lf, log1p_f64(divide_f64(mul64(2.0lf, a), sub64(ONE64, a))));
  return select(nan_if64(with_sign64(size, x), exceeds(x, ONE64)), x, is_tiny64(x));
}

// C's pow.
fn pow_f64(x: vec2u, y: vec2u) -> vec2u {
  let whole = all(whole64(y, false, false) == y);
  let odd = whole & (exponent64(y) < 53) & ((whole_part(y).x & 1u) != 0u);
  let extreme = is_zero64(x) | is_inf64(x);
  // From 2^64 up, every exponent overflows or underflows unless the base is 1 or -1.
  let power = wide_product64(split64(Wide(capped(y, two_to64(64)), vec2u())), wide_log64(x));
  let size = select(shifted_exp64(power, 0), select(vec2u(), INFINITY64, exceeds(x, ONE64) != has_sign64(y)), extreme);
  let undefined = is_nan64(x) | is_nan64(y) | (has_sign64(x) & !whole & !extreme);
  let result = select(nan_if64(size | vec2u(0u, select(0u, x.y & SIGN, odd)), undefined), x, all(y == ONE64));
  return select(result, ONE64, all(x == ONE64) | is_zero64(y));
}
