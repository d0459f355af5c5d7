// Floats, handled by their bits. Shader compilers assume that NaN, infinities and -0 never occur, and they reorder
// and contract float arithmetic. They leave integer arithmetic alone.

const SIGN = 0x80000000u;

const INFINITY = 0x7f800000u;

const NAN = 0x7fc00000u;

const ONE = 0x3f800000u;

// The smallest normal float.
const SMALLEST = 0x00800000u;

fn bits(x: f32) -> u32 { return bitcast<u32>(x); }

// p.zero is 0 at run time, so the compiler knows nothing about the result.
fn from_bits(b: u32) -> f32 { return bitcast<f32>(b + p.zero); }

// x, rounded here and now: nothing is folded, reordered or contracted across it.
fn keep(x: f32) -> f32 { return from_bits(bits(x)); }

// select, which cannot be turned into a min or max that drops NaN.
fn pick(no: f32, yes: f32, condition: bool) -> f32 { return bitcast<f32>(select(bits(no), bits(yes), condition)); }

fn size_bits(x: f32) -> u32 { return bits(x) & ~SIGN; }

fn is_nan(x: f32) -> bool { return size_bits(x) > INFINITY; }

fn has_sign(x: f32) -> bool { return bits(x) >= SIGN; }

fn ordered(a: f32, b: f32) -> bool { return max(size_bits(a), size_bits(b)) <= INFINITY; }

fn nan_if(x: f32, condition: bool) -> f32 { return pick(x, from_bits(NAN), condition); }

fn magnitude(x: f32) -> f32 { return bitcast<f32>(size_bits(x)); }

fn negate(x: f32) -> f32 { return from_bits(bits(x) ^ SIGN); }

fn with_sign(size: f32, x: f32) -> f32 { return bitcast<f32>(size_bits(size) | (bits(x) & SIGN)); }

// A normal x is +-mantissa(x) * 2^(exponent(x) - 23).
fn exponent(x: f32) -> i32 { return i32(size_bits(x) >> 23u) - 127; }

fn mantissa(x: f32) -> u32 { return (bits(x) & 0x7fffffu) | SMALLEST; }

// The same, as a float in [1, 2).
fn significand(x: f32) -> f32 { return bitcast<f32>((bits(x) & 0x7fffffu) | ONE); }

// For n from -126 to 127.
fn two_to(n: i32) -> f32 { return bitcast<f32>(u32(n + 127) << 23u); }

// x * 2^n, for n from -252 to 254.
fn scale(x: f32, n: i32) -> f32 { return keep(keep(x) * two_to(n >> 1u)) * two_to(n - (n >> 1u)); }

// Finishes floor, ceil, round or trunc. From 2^23 up a float is whole already.
fn rounded(x: f32, whole: f32) -> f32 { return pick(with_sign(whole, x), x, size_bits(x) >= 0x4b000000u); }

fn sign_f32(x: f32) -> f32 { return pick(pick(with_sign(1.0, x), 0.0, size_bits(x) == 0u), x, is_nan(x)); }

// An unsigned number that sorts as the float does, with -0 below 0.
fn float_rank(x: f32) -> u32 { return bits(x) ^ (bitcast<u32>(bitcast<i32>(x) >> 31u) | SIGN); }

fn minimum_f32(a: f32, b: f32) -> f32 { return nan_if(pick(a, b, float_rank(b) < float_rank(a)), !ordered(a, b)); }

fn maximum_f32(a: f32, b: f32) -> f32 { return nan_if(pick(a, b, float_rank(b) > float_rank(a)), !ordered(a, b)); }

// The bits of the numbers from -0 to -inf follow each other.
fn relu_f32(x: f32) -> f32 { return pick(x, 0.0, bits(x) - SIGN <= INFINITY); }

// A "wide" number is a pair of floats that stands for their sum, and carries about 35 bits. fma need not be fused,
// so exact products come from factors of 12 bits.
fn head(x: f32) -> f32 { return bitcast<f32>(bits(x) & 0xfffff000u); }

fn wide_product(a: vec2f, b: vec2f) -> vec2f {
  let a_head = head(a.x);
  let b_head = head(b.x);
  let a_rest = keep(keep(a.x - a_head) + a.y);
  let b_rest = keep(keep(b.x - b_head) + b.y);
  return vec2f(keep(a_head * b_head), keep(keep(a_rest * keep(b_head + b_rest)) + keep(a_head * b_rest)));
}

fn wide_sum(a: vec2f, b: vec2f) -> vec2f {
  let sum = keep(a.x + b.x);
  let b_taken = keep(sum - a.x);
  let lost = keep(keep(a.x - keep(sum - b_taken)) + keep(b.x - b_taken));
  return vec2f(sum, keep(lost + keep(a.y + b.y)));
}
