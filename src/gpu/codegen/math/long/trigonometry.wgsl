// Angles of any size, in float64.

// Stands for rest + quarters * pi / 2, with |rest| up to about pi / 4.
struct Angle64 { rest: vec2u, quarters: u32 }

// The bits of 2 / pi, after two words of zeros.
const TWO_OVER_PI_64 = array<u32, 40>(0u, 0u,
  0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu, 0xdebbc561u,
  0xb7246e3au, 0x424dd2e0u, 0x06492eeau, 0x09d1921cu, 0xfe1deb1cu, 0xb129a73eu, 0xe88235f5u, 0x2ebb4484u,
  0xe99c7026u, 0xb45f7e41u, 0x3991d639u, 0x835339f4u, 0x9c845f8bu, 0xbdf9283bu, 0x1ff897ffu, 0xde05980fu,
  0xef2f118bu, 0x5a0a6d1fu, 0x6d367ecfu, 0x27cb09b7u, 0x4f463f66u, 0x9e5fea2du, 0x7527bac7u, 0xebe5f17bu,
  0x3d0739f7u, 0x8a5292eau, 0x6bfb5fb1u, 0x1f8d5d08u, 0x56033046u, 0xfc7b6babu);

// As large_angle, with 192 bits.
fn large_angle64(a: vec2u) -> Angle64 {
  let m = mantissa64(a);
  let first = u32(min(exponent64(a), 1023) + 10);
  var top = vec4u();
  var carry = vec2u();
  var lower = TWO_OVER_PI_64[first / 32u + 6u];
  for (var left = 6u + p.zero; left > 0u; left--) {
    let upper = TWO_OVER_PI_64[first / 32u + left - 1u];
    let word = shift_up(vec2u(lower, upper), first % 32u).y;
    let low = add_u64(full_product(word, m.x), vec2u(carry.x, 0u));
    carry = add_u64(add_u64(full_product(word, m.y), vec2u(low.y, 0u)), vec2u(carry.y, 0u));
    top = vec4u(top.yzw, low.x);
    lower = upper;
  }
  let quarters = (top.w + 0x20000000u) >> 30u;
  top.w -= quarters << 30u;
  let sign = top.w & SIGN;
  top = select(top, ~top, sign != 0u);
  let high = normalised(top.zw, -62);
  let zeros = u32(1 - high.power);
  let size = pack64(sign, Unpacked(high.top | shift_down(top.xy, 64u - zeros), high.power));
  return Angle64(mul64(size, 1.5707963267948966lf), quarters);
}

// Of the size of x.
fn angle64(x: vec2u) -> Angle64 {
  let a = size64(x);
  if (exponent64(x) >= 20) { return large_angle64(a); }
  let shifted = mad64(a, 0.6366197723675814lf, 6755399441055744.0lf);
  let minus_k = sub64(6755399441055744.0lf, shifted);
  // pi / 2 in parts, of which all but the last have exact products with k.
  let near = mad64(minus_k, 6.077100506303966e-11lf, mad64(minus_k, 1.5707963267341256lf, a));
  return Angle64(mad64(minus_k, 8.4784276603689e-32lf, mad64(minus_k, 2.0222662487111665e-21lf, near)), shifted.x);
}

// (sin(r) - r) / r^3, in r^2.
series sine_series = -0.16666666666666666lf, 0.008333333333333333lf, -0.0001984126984126984lf,
  2.7557319223985893e-06lf, -2.505210838544172e-08lf, 1.6059043836821613e-10lf, -7.647163731819816e-13lf,
  2.8114572543455206e-15lf;

// cos(r), in r^2.
series cosine_series = 1.0lf, -0.5lf, 0.041666666666666664lf, -0.001388888888888889lf, 2.48015873015873e-05lf,
  -2.755731922398589e-07lf, 2.08767569878681e-09lf, -1.1470745597729725e-11lf, 4.779477332387385e-14lf;

// The sine and the cosine.
fn circle64(a: Angle64) -> array<vec2u, 2> {
  let z = mul64(a.rest, a.rest);
  let sine = mad64(mul64(a.rest, z), sine_series(z), a.rest);
  let cosine = cosine_series(z);
  let odd = (a.quarters & 1u) != 0u;
  return array(select(sine, cosine, odd) ^ vec2u(0u, (a.quarters << 30u) & SIGN),
               select(cosine, sine, odd) ^ vec2u(0u, ((a.quarters + 1u) << 30u) & SIGN));
}

// Finishes an odd function of x, given its value at the size of x.
fn odd_in64(x: vec2u, value: vec2u) -> vec2u {
  return select(nan_if64(value ^ vec2u(0u, x.y & SIGN), !is_finite64(x)), x, is_tiny64(x));
}

fn sin_f64(x: vec2u) -> vec2u { return odd_in64(x, circle64(angle64(x))[0]); }

fn cos_f64(x: vec2u) -> vec2u { return nan_if64(circle64(angle64(x))[1], !is_finite64(x)); }

fn tan_f64(x: vec2u) -> vec2u {
  let both = circle64(angle64(x));
  return odd_in64(x, divide_f64(both[0], both[1]));
}

// sqrt(1 - x * x), without cancellation.
fn other_leg64(x: vec2u) -> vec2u { return sqrt_f64(mul64(sub64(ONE64, x), add64(ONE64, x))); }

// (atan(t) - t) / t^3, in t^2, for |t| up to tan(pi / 8). A Chebyshev fit.
series atan_series = -0.3333333333333333lf, 0.19999999999995519lf, -0.14285714284666276lf, 0.11111111015234812lf,
  -0.09090904577248296lf, 0.0769218317048485lf, -0.06664511160859166lf, 0.058581464238093545lf, -0.050854367132677145lf,
  0.039231282023743305lf, -0.019176426315546866lf;

fn atan2_f64(y: vec2u, x: vec2u) -> vec2u {
  let steep = less_u64(size64(x), size64(y));
  let larger = size64(select(x, y, steep));
  let smaller = size64(select(y, x, steep));
  // Past pi / 8, measure from the diagonal. Scaling keeps the sum finite.
  let far = scale64(larger, -exponent64(larger));
  let near = scale64(smaller, -exponent64(larger));
  let diagonal = is_inf64(smaller) | (is_finite64(larger) & exceeds(near, mul64(far, 0.41421356lf)));
  var t = divide_f64(select(smaller, sub64(near, far), diagonal), select(larger, add64(near, far), diagonal));
  t = select(t, vec2u(), is_inf64(smaller) | is_zero64(larger));
  // The angle is eighths * pi / 4, plus or minus atan(t).
  var eighths = f32(diagonal);
  eighths = select(eighths, 2.0 - eighths, steep);
  eighths = select(eighths, 4.0 - eighths, has_sign64(x));
  let turned = select(t, negate64(t), steep != has_sign64(x));
  let z = mul64(t, t);
  let small = add64(turned, mad64(mul64(turned, z), atan_series(z), mul64(f64_of_f32(eighths), 3.7217737402433116e-13lf)));
  let size = select(mad64(f64_of_f32(eighths), 0.7853981633970761lf, small), t, (eighths == 0.0) & is_tiny64(t));
  return nan_if64(with_sign64(size, y), is_nan64(larger));
}
