// Arithmetic on a Number, which is a Real or a pair of them, of 32 or 64 bits.
#if LONG
alias Real = vec2u;
const REAL_ONE = ONE64;
fn real_sum(a: Real, b: Real) -> Real { return add64(a, b); }
fn real_product(a: Real, b: Real) -> Real { return mul64(a, b); }
fn real_quotient(a: Real, b: Real) -> Real { return divide_f64(a, b); }
fn real_root(a: Real) -> Real { return sqrt_f64(a); }
fn real_negative(a: Real) -> Real { return negate64(a); }
fn real_size(a: Real) -> Real { return size64(a); }
fn real_with_sign(size: Real, x: Real) -> Real { return with_sign64(size, x); }
fn is_at_most_zero(a: Real) -> bool { return at_most_f64(a, Real()); }
// NaN is the largest.
fn is_larger(a: Real, b: Real) -> bool { return less_u64(size64(b), size64(a)); }
fn real_from(low: u32, high: u32) -> Real { return vec2u(low, high); }
#else
alias Real = f32;
const REAL_ONE = 1.0f;
fn real_sum(a: Real, b: Real) -> Real { return a + b; }
fn real_product(a: Real, b: Real) -> Real { return a * b; }
fn real_quotient(a: Real, b: Real) -> Real { return divide(a, b); }
fn real_root(a: Real) -> Real { return sqrt_f32(a); }
fn real_negative(a: Real) -> Real { return -a; }
fn real_size(a: Real) -> Real { return magnitude(a); }
fn real_with_sign(size: Real, x: Real) -> Real { return with_sign(size, x); }
fn is_at_most_zero(a: Real) -> bool { return (has_sign(a) | (size_bits(a) == 0u)) & !is_nan(a); }
fn is_larger(a: Real, b: Real) -> bool { return size_bits(a) > size_bits(b); }
fn real_from(low: u32, high: u32) -> Real { return bitcast<f32>(low); }
#end

#if COMPLEX
#if LONG
alias Number = vec4u;
fn re(a: Number) -> Real { return a.xy; }
fn im(a: Number) -> Real { return a.zw; }
#else
alias Number = vec2f;
fn re(a: Number) -> Real { return a.x; }
fn im(a: Number) -> Real { return a.y; }
#end
fn number_of(a: Real) -> Number { return Number(a, Real()); }
fn sum_of(a: Number, b: Number) -> Number { return Number(real_sum(re(a), re(b)), real_sum(im(a), im(b))); }
fn negative_of(a: Number) -> Number { return Number(real_negative(re(a)), real_negative(im(a))); }
fn conjugate_of(a: Number) -> Number { return Number(re(a), real_negative(im(a))); }
fn product_of(a: Number, b: Number) -> Number {
  return Number(real_sum(real_product(re(a), re(b)), real_negative(real_product(im(a), im(b)))),
                real_sum(real_product(re(a), im(b)), real_product(im(a), re(b))));
}
fn times_real(a: Number, b: Real) -> Number { return Number(real_product(re(a), b), real_product(im(a), b)); }
fn over_real(a: Number, b: Real) -> Number { return Number(real_quotient(re(a), b), real_quotient(im(a), b)); }
// The larger part's. It will do for a pivot or a scale.
fn rough_size(a: Number) -> Real { return real_size(select(re(a), im(a), is_larger(im(a), re(a)))); }
fn quotient_of(a: Number, b: Number) -> Number {
  let scaled = conjugate_of(over_real(b, rough_size(b)));
  return over_real(product_of(a, scaled), re(product_of(b, scaled)));
}
#else
alias Number = Real;
fn re(a: Number) -> Real { return a; }
fn im(a: Number) -> Real { return Real(); }
fn number_of(a: Real) -> Number { return a; }
fn sum_of(a: Number, b: Number) -> Number { return real_sum(a, b); }
fn negative_of(a: Number) -> Number { return real_negative(a); }
fn conjugate_of(a: Number) -> Number { return a; }
fn product_of(a: Number, b: Number) -> Number { return real_product(a, b); }
fn over_real(a: Number, b: Real) -> Number { return real_quotient(a, b); }
fn rough_size(a: Number) -> Real { return real_size(a); }
fn quotient_of(a: Number, b: Number) -> Number { return real_quotient(a, b); }
#end

fn difference_of(a: Number, b: Number) -> Number { return sum_of(a, negative_of(b)); }
fn is_not_zero(a: Number) -> bool { return is_larger(rough_size(a), Real()); }
