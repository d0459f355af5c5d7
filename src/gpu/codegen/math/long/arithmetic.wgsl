// IEEE arithmetic on float64, from 32-bit words.

fn add_words(a: vec2u, b: vec2u) -> vec2u {
  let swaps = less_u64(size64(a), size64(b));
  let large = select(a, b, swaps);
  let small = select(b, a, swaps);
  let power = max(exponent64(large), -1022);
  let aligned = shift_sticky(shift_up(mantissa64(small), 10u), u32(power - max(exponent64(small), -1022)));
  let opposite = (a.y ^ b.y) >= SIGN;
  let total = add_u64(shift_up(mantissa64(large), 10u), negate_if(aligned, opposite));
  let finite = pack64(select(large.y, a.y & b.y, all(total == vec2u())), normalised(total, power - 62));
  return select(nan_if64(large, opposite & is_inf64(small)), finite, is_finite64(large));
}

fn multiply_words(a: vec2u, b: vec2u) -> vec2u {
  let x = unpack64(a);
  let y = unpack64(b);
  let low = full_product(x.top.x, y.top.x);
  let first = add_u64(full_product(x.top.y, y.top.x), vec2u(low.y, 0u));
  let second = add_u64(full_product(x.top.x, y.top.y), vec2u(first.x, 0u));
  let high = add_u64(add_u64(full_product(x.top.y, y.top.y), vec2u(first.y, 0u)), vec2u(second.y, 0u));
  let top = select(shift_up(high, 1u), high, high.y >= SIGN) | vec2u(u32((low.x | second.x) != 0u), 0u);
  let finite = pack64(a.y ^ b.y, Unpacked(top, x.power + y.power + i32(high.y >> 31u)));
  if (is_finite64(a) & is_finite64(b)) { return finite; }
  return nan_if64(with_sign64(INFINITY64, a ^ b), is_nan64(a) | is_nan64(b) | is_zero64(a) | is_zero64(b));
}

// What the math functions are built on. These may take subnormal numbers for 0, and mad64 rounds once or twice.
fn add64(a: vec2u, b: vec2u) -> vec2u { return add_words(a, b); }

fn mul64(a: vec2u, b: vec2u) -> vec2u { return multiply_words(a, b); }

fn mad64(a: vec2u, b: vec2u, c: vec2u) -> vec2u { return add64(mul64(a, b), c); }

fn sub64(a: vec2u, b: vec2u) -> vec2u { return add64(a, negate64(b)); }

// These are IEEE's on every adapter.
fn add_f64(a: vec2u, b: vec2u) -> vec2u { return add64(a, b); }

fn multiply_f64(a: vec2u, b: vec2u) -> vec2u { return mul64(a, b); }

// Of a signed integer.
fn roughly(a: vec2u) -> f32 { return f32(bitcast<i32>(a.y)) * 0x1p32f + f32(a.x); }

// WebGPU's drivers promise no more of a float64 quotient than of a float32 one, so this is long division. Each digit
// is guessed in float32, and may be negative: the remainder stays exact, and smaller than the divisor.
struct Division { quotient: vec2u, rest: vec2u }

fn long_division(top: vec2u, bottom: vec2u, places: i32) -> Division {
  let inverse = 1.0 / roughly(bottom);
  var now = Division(vec2u(), top);
  var left = places;
  loop {
    let n = min(left, 19);
    let digit = extend_i32(i32(round(roughly(now.rest) * inverse * two_to(n))));
    now = Division(add_u64(shift_up(now.quotient, u32(n)), digit), subtract_u64(shift_up(now.rest, u32(n)), multiply_u64(digit, bottom)));
    left -= n;
    if (left == 0) { break; }
  }
  let over = now.rest.y >= SIGN;
  return Division(subtract_u64(now.quotient, vec2u(u32(over), 0u)), add_u64(now.rest, select(vec2u(), bottom, over)));
}

fn divide_f64(a: vec2u, b: vec2u) -> vec2u {
  let x = unpack64(a);
  let y = unpack64(b);
  let done = long_division(shift_down(x.top, 11u), shift_down(y.top, 11u), 57);
  let finite = pack64(0u, normalised(done.quotient | vec2u(u32(any(done.rest != vec2u())), 0u), x.power - y.power - 57));
  let zero = is_zero64(a) | is_inf64(b);
  let infinite = is_inf64(a) | is_zero64(b);
  let size = select(select(finite, vec2u(), zero), INFINITY64, infinite);
  return nan_if64(with_sign64(size, a ^ b), (zero & infinite) | is_nan64(a) | is_nan64(b));
}

// Digit by digit, as long_division.
fn sqrt_f64(x: vec2u) -> vec2u {
  let size = unpack64(x);
  let square = shift_down(size.top, 11u - u32(size.power & 1));
  let inverse = inverseSqrt(roughly(square));
  var root = vec2u(u32(roughly(square) * inverse), 0u);
  var rest = subtract_u64(square, full_product(root.x, root.x));
  for (var n = 13u; n <= 16u; n += 3u) {
    let digit = extend_i32(i32(round(roughly(rest) * inverse * select(4.0, 4096.0, n == 13u))));
    rest = subtract_u64(shift_up(rest, 2u * n), multiply_u64(digit, add_u64(shift_up(root, n + 1u), digit)));
    root = add_u64(shift_up(root, n), digit);
  }
  root = subtract_u64(root, vec2u(rest.y >> 31u, 0u)) | vec2u(u32(any(rest != vec2u())), 0u);
  let finite = pack64(0u, normalised(root, (size.power >> 1u) - 55));
  return select(nan_if64(select(x, finite, is_finite64(x)), has_sign64(x)), x, is_zero64(x));
}

// C's fmod, which is exact.
fn fmod_f64(a: vec2u, b: vec2u) -> vec2u {
  if (!is_finite64(a) | is_nan64(b) | is_zero64(b)) { return NAN64; }
  if (less_u64(size64(a), size64(b))) { return a; }
  let x = unpack64(a);
  let y = unpack64(b);
  return pack64(a.y, normalised(long_division(shift_down(x.top, 11u), shift_down(y.top, 11u), x.power - y.power).rest, y.power - 52));
}

fn remainder_f64(a: vec2u, b: vec2u) -> vec2u {
  let rest = fmod_f64(a, b);
  return select(select(rest, add_f64(rest, b), has_sign64(rest ^ b)), with_sign64(vec2u(), b), is_zero64(rest));
}

// As Python's: consistent with remainder_f64, where floor(a / b) would not be.
fn floor_divide_f64(a: vec2u, b: vec2u) -> vec2u {
  let rest = select(fmod_f64(a, b), vec2u(), is_zero64(b));
  let borrows = !is_zero64(rest) & has_sign64(rest ^ b);
  let near = add64(divide_f64(add_f64(a, negate64(rest)), b), select(vec2u(), -1.0lf, borrows));
  let below = whole64(near, has_sign64(near), false);
  let whole = select(below, whole64(near, !has_sign64(near), false), exceeds(sub64(near, below), 0.5lf));
  return select(whole, with_sign64(vec2u(), a ^ b), is_zero64(whole));
}

fn cbrt_f64(x: vec2u) -> vec2u {
  let power = unpack64(x).power;
  let thirds = i32(u32(power + 1080) / 3u) - 360;
  let m = scale64(size64(x), -3 * thirds);
  // A guess of 17 bits has an exact cube.
  let guess = f64_of_f32(round(cbrt_f32(f32_of_f64(m, false)) * 65536.0) * 0x1p-16f);
  let cube = mul64(mul64(guess, guess), guess);
  let d = divide_f64(sub64(m, cube), cube);
  let root = mad64(mul64(guess, d), cube_root_series(d), guess);
  return select(with_sign64(scale64(root, thirds), x), x, is_zero64(x) | !is_finite64(x));
}

series cube_root_series = 0.3333333333333333lf, -0.1111111111111111lf, 0.06172839506172839lf;

fn hypot_f64(a: vec2u, b: vec2u) -> vec2u {
  let power = max(exponent64(a), exponent64(b));
  let x = scale64(a, -power);
  let y = scale64(b, -power);
  return select(scale64(sqrt_f64(mad64(x, x, mul64(y, y))), power), INFINITY64, is_inf64(a) | is_inf64(b));
}

fn smoothstep_f64(edge0: vec2u, edge1: vec2u, x: vec2u) -> vec2u {
  let t = divide_f64(add_f64(x, negate64(edge0)), add_f64(edge1, negate64(edge0)));
  let inside = select(capped(t, ONE64), vec2u(), has_sign64(t));
  return nan_if64(multiply_f64(inside, mul64(inside, mad64(-2.0lf, inside, 3.0lf))), is_nan64(t));
}

// Stands for head + rest, and carries about 75 bits. Exact products come from factors of 26 bits.
struct Wide { head: vec2u, rest: vec2u }

fn head64(x: vec2u) -> vec2u { return vec2u(x.x & 0xf8000000u, x.y); }

// With a head of 26 bits.
fn split64(x: Wide) -> Wide { return Wide(head64(x.head), add64(sub64(x.head, head64(x.head)), x.rest)); }

// For heads of 26 bits.
fn wide_product64(a: Wide, b: Wide) -> Wide {
  return Wide(mul64(a.head, b.head), mad64(a.rest, add64(b.head, b.rest), mul64(a.head, b.rest)));
}

fn wide_value(x: Wide) -> vec2u { return add64(x.head, x.rest); }
