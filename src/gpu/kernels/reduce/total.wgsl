// What a reduction or a scan accumulates. A Total is one or two words, and combine() is associative but for rounding.
#include gpu/kernels/value.wgsl
#if WIDE
// A float product keeps its exponent apart. Threads multiply stretches that may overflow where the whole does not.
alias Total = vec2u;
const WORDS = 2u;
fn to_words(total: Total) -> vec2u { return total; }
fn from_words(words: vec2u) -> Total { return words; }
fn widen(x: f32, power: i32) -> Total {
  let fraction = select(bits(with_sign(significand(x), x)), bits(x) & SIGN, size_bits(x) < SMALLEST);
  let bounded = clamp(power + exponent(x), -0x20000000, 0x20000000);
  return vec2u(select(fraction, bits(x), size_bits(x) >= INFINITY), bitcast<u32>(bounded));
}
fn to_total(x: f32) -> Total { return widen(x, 0); }
fn to_value(total: Total) -> f32 { return scale(from_bits(total.x), clamp(bitcast<i32>(total.y), -252, 254)); }
fn combine(a: Total, b: Total) -> Total { return widen(keep(from_bits(a.x) * from_bits(b.x)), bitcast<i32>(a.y + b.y)); }
#else
alias Total = u32;
const WORDS = 1u;
fn to_words(total: Total) -> vec2u { return vec2u(total); }
fn from_words(words: vec2u) -> Total { return words.x; }
#if EXTREME
// Extremes are found among unsigned keys, where the largest wins and NaN is the largest of all.
const FLIP = ${SMALLEST_WINS}u * 0xffffffffu;
fn to_total(x: Value) -> Total {
#if FLOAT
#if POSITION
  return select(float_order(bits(x)) ^ FLIP, 0xffffffffu, is_nan(x));
#else
  return select(float_rank(x) ^ FLIP, 0xffffffffu, is_nan(x));
#end
#else
  return bitcast<u32>(x) ^ (${SIGNED}u * SIGN) ^ FLIP;
#end
}
fn to_value(key: Total) -> Value {
#if FLOAT
  return bitcast<f32>(select(~(key ^ FLIP), key ^ FLIP ^ SIGN, (key ^ FLIP) >= SIGN));
#else
  return bitcast<Value>(key ^ (${SIGNED}u * SIGN) ^ FLIP);
#end
}
fn combine(a: Total, b: Total) -> Total { return max(a, b); }
#else
fn to_total(x: Value) -> Total { return bitcast<u32>(x); }
fn to_value(total: Total) -> Value { return bitcast<Value>(total); }
fn combine(a: Total, b: Total) -> Total {
#if FLOAT
  return bits(keep(to_value(a) + to_value(b)));  // In this order, so that two copies of the code give the same bits.
#else
#if PRODUCT
  return a * b;
#else
  return a + b;
#end
#end
}
#end
#end
