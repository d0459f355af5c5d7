// For an adapter that has f64 and u64. Each function here takes the place of the one of its name in math/long/.

fn as_u64(words: vec2u) -> u64 { return u64(words.x) | (u64(words.y) << 32u); }

fn u64_words(a: u64) -> vec2u { return vec2u(u32(a), u32(a >> 32u)); }

fn as_f64(words: vec2u) -> f64 { return bitcast<f64>(as_u64(words)); }

// As keep: nothing is folded, reordered or contracted across it.
fn f64_words(x: f64) -> vec2u { return u64_words(bitcast<u64>(x)) + vec2u(0u, p.zero); }

fn add_u64(a: vec2u, b: vec2u) -> vec2u { return u64_words(as_u64(a) + as_u64(b)); }

fn subtract_u64(a: vec2u, b: vec2u) -> vec2u { return u64_words(as_u64(a) - as_u64(b)); }

fn full_product(a: u32, b: u32) -> vec2u { return u64_words(u64(a) * u64(b)); }

fn multiply_u64(a: vec2u, b: vec2u) -> vec2u { return u64_words(as_u64(a) * as_u64(b)); }

fn shift_up(a: vec2u, n: u32) -> vec2u { return u64_words(as_u64(a) << n); }

fn shift_down(a: vec2u, n: u32) -> vec2u { return u64_words(as_u64(a) >> n); }

fn quotient_u64(a: vec2u, b: vec2u) -> vec2u { return u64_words(as_u64(a) / as_u64(b)); }

fn add64(a: vec2u, b: vec2u) -> vec2u { return f64_words(as_f64(a) + as_f64(b)); }

fn mul64(a: vec2u, b: vec2u) -> vec2u { return f64_words(as_f64(a) * as_f64(b)); }

fn mad64(a: vec2u, b: vec2u, c: vec2u) -> vec2u { return f64_words(fma(as_f64(a), as_f64(b), as_f64(c))); }
