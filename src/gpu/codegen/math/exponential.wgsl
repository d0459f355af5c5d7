// Exponentials, and the functions that are made of them.

// ln(2), in a head whose products with small integers are exact, and the rest.
const LN2_HEAD = 0.693145751953125f;

const LN2_REST = 1.428606765330187e-6f;

const LN2 = 0.6931471805599453f;

const LOG2_E = 1.4426950408889634f;

// Stands for (1 + excess) * 2^power.
struct Exponential { excess: f32, power: i32 }

// exp(r) - 1, for |r| up to ln(2) / 2. The coefficients are a least-squares fit.
fn expm1_near_zero(r: f32) -> f32 {
  return keep(r + r * r * (0.5 + r * (1.666666649e-1 + r * (4.166646543e-2 + r * (8.333373186e-3 + r * (1.393361389e-3 + r * 1.984952450e-4))))));
}

// Of a wide number from -150 to 150.
fn exponential(x: vec2f) -> Exponential {
  let n = round((x.x + x.y) * LOG2_E);
  return Exponential(expm1_near_zero(keep(x.x - n * LN2_HEAD) + (x.y - n * LN2_REST)), i32(n));
}

// exp(x) * 2^shift.
fn shifted_exp(x: f32, shift: i32) -> f32 {
  let e = exponential(vec2f(with_sign(bitcast<f32>(min(size_bits(x), bits(150.0))), x), 0.0));
  return pick(scale(1.0 + e.excess, e.power + shift), x, is_nan(x));
}

fn exp_f32(x: f32) -> f32 { return shifted_exp(x, 0); }

// Of a wide number from -200 to 200.
fn wide_exp2(x: vec2f) -> f32 {
  let n = round(x.x + x.y);
  return scale(1.0 + expm1_near_zero(keep(keep(x.x - n) + x.y) * LN2), i32(n));
}

fn exp2_f32(x: f32) -> f32 {
  return pick(wide_exp2(vec2f(with_sign(bitcast<f32>(min(size_bits(x), bits(200.0))), x), 0.0)), x, is_nan(x));
}

// For |x| up to 80.
fn moderate_expm1(x: f32) -> f32 {
  let e = exponential(vec2f(x, 0.0));
  return keep(two_to(e.power) * e.excess + keep(two_to(e.power) - 1.0));
}

fn expm1_f32(x: f32) -> f32 {
  if (size_bits(x) > bits(20.0)) { return pick(exp_f32(x), -1.0, has_sign(x) & !is_nan(x)); }
  return with_sign(moderate_expm1(x), x);
}

fn sinh_f32(x: f32) -> f32 {
  if (size_bits(x) > bits(10.0)) { return with_sign(shifted_exp(magnitude(x), -1), x); }
  let t = moderate_expm1(magnitude(x));
  return with_sign(0.5 * keep(t + t / keep(t + 1.0)), x);
}

fn cosh_f32(x: f32) -> f32 {
  let half = shifted_exp(magnitude(x), -1);
  return pick(half + 0.25 / half, half, size_bits(x) > bits(10.0));
}

fn tanh_f32(x: f32) -> f32 {
  let t = moderate_expm1(2.0 * magnitude(x));
  let size = select(min(bits(t / keep(t + 2.0)), ONE), ONE, size_bits(x) > bits(9.1));
  return pick(with_sign(bitcast<f32>(size), x), x, is_nan(x));
}

// x / (1 + exp(-w)), for a wide w. The power of two comes last, so that a small factor cannot underflow alone.
fn times_sigmoid(x: f32, w: vec2f) -> f32 {
  let saturated = size_bits(w.x) > bits(110.0);
  let e = exponential(select(select(-w, w, has_sign(w.x)), vec2f(-110.0, 0.0), saturated));
  let inverse = keep(1.0 / keep(1.0 + scale(1.0 + e.excess, e.power)));
  let below = pick(scale(x * keep(keep(1.0 + e.excess) * inverse), e.power), keep(x) * from_bits(0u), saturated);
  return nan_if(pick(x * inverse, below, has_sign(w.x)), is_nan(w.x));
}

// x * sigmoid(x * (A + B x^2)). Below zero the sigmoid magnifies the error of its argument, so that is wide there.
fn gelu_tanh_f32(x: f32) -> f32 {
  let a = vec2f(1.5957691669464111, -4.534068054e-8);
  let b = vec2f(0.07135481387376785, 2.398832466e-9);
  let v = vec2f(with_sign(bitcast<f32>(min(size_bits(x), bits(20.0))), x), 0.0);
  var w = vec2f(v.x * (a.x + b.x * v.x * v.x), 0.0);
  if (v.x < -0.5) { w = wide_product(v, wide_sum(a, wide_product(b, wide_product(v, v)))); }
  return times_sigmoid(x, w);
}

// factor * P(Z > a) for a standard normal Z and a from 0 to 14.5. That probability is exp(-a^2 / 2) g(u) / (a + 3),
// where u = (a - 3) / (a + 3) and g is smooth enough for a least-squares polynomial.
fn times_normal_tail(factor: f32, a: f32) -> f32 {
  let e = exponential(-0.5 * wide_product(vec2f(a, 0.0), vec2f(a, 0.0)));
  let inverse = keep(1.0 / keep(a + 3.0));
  // Each form of u + 1 or u - 1 is used where its error is small.
  let u = keep(select(1.0 - 6.0 * inverse, keep(2.0 * a * inverse) - 1.0, a < 3.0));
  var g = 1.024526898e-3 + u * (-1.033885550e-3 + u * (-2.449324586e-4 + u * (1.326765019e-4 + u * 5.524718619e-5)));
  g = 7.290836905e-1 + u * (-5.093319895e-1 + u * (2.300176902e-1 + u * (-4.726274251e-2 + u * (-1.046241730e-2 + u * (6.969744390e-3 + u * g)))));
  let rest = keep(g * inverse);
  return scale(factor * keep(rest + rest * e.excess), e.power);
}

fn gelu_f32(x: f32) -> f32 {
  let tail = times_normal_tail(pick(1.0, x, has_sign(x)), magnitude(x));
  let far = pick(x, keep(x) * from_bits(0u), has_sign(x));
  return pick(pick(x * keep(1.0 - keep(tail)), tail, has_sign(x)), far, size_bits(x) > bits(14.5));
}

fn erf_f32(x: f32) -> f32 {
  if (size_bits(x) < ONE) {
    let z = x * x;
    return with_sign(x * (1.128379166 + z * (-3.761262557e-1 + z * (1.128358225e-1 + z * (-2.685369110e-2 + z * (5.188098889e-3 + z * (-8.008189323e-4 + z * 7.847259127e-5)))))), x);
  }
  let a = bitcast<f32>(min(size_bits(x), bits(5.0))) * 1.4142135623730951;
  return pick(with_sign(1.0 - keep(times_normal_tail(2.0, keep(a))), x), x, is_nan(x));
}

// For x that is at most a little above 0. The built-in's error grows with x, but no faster than that of x itself.
fn falling_exp(x: f32) -> f32 { return pick(exp2(x * LOG2_E), nan_if(0.0, is_nan(x)), size_bits(x) > bits(87.0)); }
