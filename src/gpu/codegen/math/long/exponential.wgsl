// Exponentials in float64, and the functions that are made of them.

// ln(2), in a head whose products with integers of 21 bits are exact, and the rest.
const LN2_64 = Wide(0.6931471803691238lf, 1.9082149292705877e-10lf);

// (exp(r) - 1 - r) / r^2, for |r| up to ln(2) / 2.
series exp_series = 0.5lf, 0.16666666666666666lf, 0.041666666666666664lf, 0.008333333333333333lf,
  0.001388888888888889lf, 0.0001984126984126984lf, 2.48015873015873e-05lf, 2.7557319223985893e-06lf,
  2.755731922398589e-07lf, 2.505210838544172e-08lf, 2.08767569878681e-09lf, 1.6059043836821613e-10lf;

// Stands for (1 + excess) * 2^power.
struct Exponential64 { excess: Wide, power: i32 }

// For |x| up to 2000.
fn exponential64(x: Wide) -> Exponential64 {
  // Adding 1.5 * 2^52 leaves the nearest integer in the low word.
  let shifted = mad64(x.head, 1.4426950408889634lf, 6755399441055744.0lf);
  let minus_n = sub64(6755399441055744.0lf, shifted);
  let head = mad64(minus_n, LN2_64.head, x.head);
  let rest = mad64(minus_n, LN2_64.rest, x.rest);
  let r = add64(head, rest);
  return Exponential64(Wide(head, mad64(mul64(r, r), exp_series(r), rest)), bitcast<i32>(shifted.x));
}

// 1 + excess, with just one large rounding, so that powers which can be exact are.
fn factor64(e: Exponential64) -> vec2u {
  let near = add64(ONE64, e.excess.head);
  return add64(near, add64(add64(sub64(ONE64, near), e.excess.head), e.excess.rest));
}

// exp(x) * 2^shift.
fn shifted_exp64(x: Wide, shift: i32) -> vec2u {
  let e = exponential64(Wide(capped(x.head, 800.0lf), select(x.rest, vec2u(), exceeds(x.head, 800.0lf))));
  return select(scale64(factor64(e), e.power + shift), x.head, is_nan64(x.head));
}

fn exp_f64(x: vec2u) -> vec2u { return shifted_exp64(Wide(x, vec2u()), 0); }

fn exp2_f64(x: vec2u) -> vec2u {
  let size = split64(Wide(capped(x, 2048.0lf), vec2u()));
  return select(shifted_exp64(wide_product64(size, Wide(0.6931471675634384lf, 1.2996506893889889e-08lf)), 0), x, is_nan64(x));
}

// Whether an odd function whose slope at 0 is 1 gives x itself.
fn is_tiny64(x: vec2u) -> bool { return exponent64(x) < -60; }

// exp(x) - 1 = value * 2^power. Past 2^64 the 1 does not count, so the value stays well below the largest float.
struct Excess { value: vec2u, power: i32 }

fn excess_of(x: vec2u) -> Excess {
  let e = exponential64(Wide(capped(x, 800.0lf), vec2u()));
  let unit = two_to64(clamp(e.power, -64, 64));
  return Excess(mad64(unit, wide_value(e.excess), sub64(unit, ONE64)), max(e.power - 64, 0));
}

fn expm1_f64(x: vec2u) -> vec2u {
  let e = excess_of(x);
  return select(scale64(e.value, e.power), x, is_nan64(x) | is_tiny64(x));
}

fn sinh_f64(x: vec2u) -> vec2u {
  let e = excess_of(size64(x));
  let size = scale64(add64(e.value, divide_f64(e.value, add64(e.value, ONE64))), e.power - 1);
  return select(with_sign64(size, x), x, is_nan64(x) | is_tiny64(x));
}

fn cosh_f64(x: vec2u) -> vec2u {
  let half = shifted_exp64(Wide(size64(x), vec2u()), -1);
  return add64(half, divide_f64(0.25lf, half));
}

fn tanh_f64(x: vec2u) -> vec2u {
  let t = excess_of(mul64(2.0lf, size64(capped(x, 20.0lf)))).value;
  return select(with_sign64(divide_f64(t, add64(t, 2.0lf)), x), x, is_nan64(x) | is_tiny64(x));
}

// x / (1 + exp(-w)). The power of two comes last, so that a small factor cannot underflow alone.
fn times_sigmoid64(x: vec2u, w: Wide) -> vec2u {
  let saturated = exceeds(w.head, 1600.0lf);
  let rest = select(select(negate64(w.rest), w.rest, has_sign64(w.head)), vec2u(), saturated);
  let e = exponential64(Wide(with_sign64(capped(w.head, 1600.0lf), -1.0lf), rest));
  let factor = factor64(e);
  let share = divide_f64(select(ONE64, factor, has_sign64(w.head)), add64(ONE64, scale64(factor, e.power)));
  let result = multiply_f64(x, select(share, vec2u(), saturated & has_sign64(w.head)));
  return nan_if64(scale64(result, select(0, e.power, has_sign64(w.head))), is_nan64(w.head));
}

// x * sigmoid(x * (A + B x^2)). Below zero the sigmoid magnifies the error of its argument, so that is wide.
fn gelu_tanh_f64(x: vec2u) -> vec2u {
  let a = Wide(1.5957691073417664lf, 1.426396435433791e-08lf);
  let v = split64(Wide(capped(x, 64.0lf), vec2u()));
  let curve = wide_product64(split64(wide_product64(v, v)), Wide(0.071354815736413lf, 5.361872467621785e-10lf));
  let head = head64(add64(a.head, curve.head));
  let slope = Wide(head, add64(add64(sub64(a.head, head), curve.head), add64(a.rest, curve.rest)));
  return times_sigmoid64(x, wide_product64(v, slope));
}

// A Chebyshev fit.
series normal_tail_series = 0.769193049750063lf, -0.6653825028900568lf, 0.4953056159699761lf, -0.31353315667128745lf,
  0.16502036617040713lf, -0.06911863870687814lf, 0.020795066799260343lf, -0.002993376761868743lf,
  -0.0007978693892958589lf, 0.0005448989927584027lf, -5.9375807358891235e-05lf, -4.976245616870157e-05lf,
  1.6681639595174005e-05lf, 3.97980489932909e-06lf, -2.7707204135122383e-06lf, -3.345738518771817e-07lf,
  4.362925568222539e-07lf, 4.0177962891473734e-08lf, -7.014220631960926e-08lf, -8.555696628254633e-09lf,
  1.0797345335746256e-08lf, 2.220848621773149e-09lf, -1.160886448380309e-09lf, -3.81618035300424e-10lf;

// factor * P(Z > a) for a standard normal Z and a from 0 to 39. That probability is exp(-a^2 / 2) g(u) / (a + 5),
// where u = (a - 5) / (a + 5) and g is the series.
fn times_normal_tail64(factor: vec2u, a: vec2u) -> vec2u {
  let v = split64(Wide(a, vec2u()));
  let e = exponential64(wide_product64(v, Wide(mul64(v.head, -0.5lf), mul64(v.rest, -0.5lf))));
  let below = add64(a, 5.0lf);
  let rest = divide_f64(normal_tail_series(mad64(2.0lf, divide_f64(a, below), -1.0lf)), below);
  return scale64(multiply_f64(factor, mad64(rest, wide_value(e.excess), rest)), e.power);
}

fn gelu_f64(x: vec2u) -> vec2u {
  let tail = times_normal_tail64(select(ONE64, capped(x, 39.0lf), has_sign64(x)), size64(capped(x, 39.0lf)));
  return select(multiply_f64(x, sub64(ONE64, tail)), nan_if64(tail, !is_finite64(x)), has_sign64(x));
}

// erf(x) / x in x^2, for |x| up to 1. A Chebyshev fit.
series erf_series = 1.1283791670955126lf, -0.3761263890318375lf, 0.11283791670954879lf, -0.026866170645076792lf,
  0.0052239776248180145lf, -0.000854832698083379lf, 0.0001205533111164271lf, -1.4925595266831182e-05lf,
  1.6461000484121368e-06lf, -1.6350312701054695e-07lf, 1.4659775274047436e-08lf, -1.1372848856791674e-09lf,
  5.957176147748911e-11lf;

fn erf_f64(x: vec2u) -> vec2u {
  if (exponent64(x) < 0) { return multiply_f64(x, erf_series(mul64(x, x))); }
  let tail = times_normal_tail64(2.0lf, mul64(size64(capped(x, 8.0lf)), 1.4142135623730951lf));
  return select(with_sign64(sub64(ONE64, tail), x), x, is_nan64(x));
}
