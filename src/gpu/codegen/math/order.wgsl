// Unsigned keys that are ordered as the values are.

// From a float's bits. -0 ties with 0, and NaN lies beyond the infinity of its sign.
fn float_order(word: u32) -> u32 { return select(word + SIGN, 0u - word, word >= SIGN); }

// NaN is the largest.
fn sort_key_f32(x: f32) -> u32 { return select(float_order(bits(x)), 0xffffffffu, is_nan(x)); }

fn sort_key_i32(x: i32) -> u32 { return bitcast<u32>(x) ^ SIGN; }

fn sort_key_u32(x: u32) -> u32 { return x; }

fn float_order64(x: vec2u) -> vec2u { return select(x | vec2u(0u, SIGN), negate_u64(x), has_sign64(x)); }

fn sort_key_f64(x: vec2u) -> vec2u { return select(float_order64(x), ~vec2u(), is_nan64(x)); }

fn sort_key_i64(x: vec2u) -> vec2u { return x ^ vec2u(0u, SIGN); }

fn sort_key_u64(x: vec2u) -> vec2u { return x; }
