// What a reduction or a scan accumulates. A Total has one, two or four words, and combine() is associative but for
// rounding.
#include gpu/kernels/value.wgsl

#if WIDE
// A float product keeps its exponent apart. Threads multiply stretches that may overflow where the whole does not.
#if LONG
alias Total = vec4u;
fn to_words(total: Total) -> vec4u { return total; }
fn from_words(words: vec4u) -> Total { return words; }

fn to_total(x: Value) -> Total {
  let size = unpack64(x);
  let fraction = vec2u((size.top.x >> 11u) | (size.top.y << 21u), ((size.top.y >> 11u) & 0xfffffu) | ONE64.y);
  return vec4u(select(x, with_sign64(fraction, x), is_finite64(x) & !is_zero64(x)), bitcast<u32>(size.power), 0u);
}

fn to_value(total: Total) -> Value { return scale64(total.xy, clamp(bitcast<i32>(total.z), -2000, 2000)); }

fn combine(a: Total, b: Total) -> Total {
  let x = mul64(a.xy, b.xy);
  // After prepend it may be well over 4. Zero, infinity and NaN stay as they are.
  let carry = select(0u, u32(exponent64(x)), u32(exponent64(x)) < 16u);
  return vec4u(x.x, x.y - (carry << 20u), bitcast<u32>(clamp(bitcast<i32>(a.z + b.z + carry), -0x20000000, 0x20000000)), 0u);
}
#else
alias Total = vec2u;
fn to_words(total: Total) -> vec4u { return total.xyxy; }
fn from_words(words: vec4u) -> Total { return words.xy; }

fn widen(x: f32, power: i32) -> Total {
  let fraction = select(bits(with_sign(significand(x), x)), bits(x) & SIGN, size_bits(x) < SMALLEST);
  let bounded = clamp(power + exponent(x), -0x20000000, 0x20000000);
  return vec2u(select(fraction, bits(x), size_bits(x) >= INFINITY), bitcast<u32>(bounded));
}

fn to_value(total: Total) -> f32 { return scale(from_bits(total.x), clamp(bitcast<i32>(total.y), -252, 254)); }
fn combine(a: Total, b: Total) -> Total { return widen(keep(from_bits(a.x) * from_bits(b.x)), bitcast<i32>(a.y + b.y)); }
fn to_total(x: Value) -> Total { return widen(x, 0); }
#end
#else
alias Total = Word;
fn to_words(total: Total) -> vec4u { return vec2u(total).xyxy; }
fn from_words(words: vec4u) -> Total { return word_from(words.x, words.y); }

#if EXTREME
// Extremes are found among unsigned keys, where the largest wins and NaN is the largest of all.
const FLIP = Word(${SMALLEST_WINS}u * 0xffffffffu);

fn to_total(x: Value) -> Total {
#if POSITION
  return select(order_of(x) ^ FLIP, ~Word(), is_not_number(x));
#else
  return select(rank_of(x) ^ FLIP, ~Word(), is_not_number(x));
#end
}

fn to_value(key: Total) -> Value {
#if FLOAT
  return bitcast<Value>(select(key ^ FLIP ^ TOP_BIT, ~(key ^ FLIP), is_below(key ^ FLIP, TOP_BIT)));
#else
  return bitcast<Value>(key ^ (${SIGNED}u * TOP_BIT) ^ FLIP);
#end
}

#if LONG
fn combine(a: Total, b: Total) -> Total { return select(a, b, is_below(a, b)); }
#else
fn combine(a: Total, b: Total) -> Total { return max(a, b); }
#end
#else
fn to_total(x: Value) -> Total { return bitcast<Word>(x); }
fn to_value(total: Total) -> Value { return bitcast<Value>(total); }

#if PRODUCT
fn combine(a: Total, b: Total) -> Total { return to_total(times(to_value(a), to_value(b))); }
#else
fn combine(a: Total, b: Total) -> Total { return to_total(plus(to_value(a), to_value(b))); }
#end
#end
#end

// As combine, but it does not bring a product's fraction and exponent back into range, so a total takes a dozen at most.
fn prepend(a: Total, b: Total) -> Total {
#if WIDE
#if LONG
  return vec4u(mul64(a.xy, b.xy), a.z + b.z, 0u);
#else
  return vec2u(bits(keep(from_bits(a.x) * from_bits(b.x))), a.y + b.y);
#end
#else
  return combine(a, b);
#end
}

// Of the value that has these words.
fn total_from(low: u32, high: u32) -> Total { return to_total(bitcast<Value>(word_from(low, high))); }
