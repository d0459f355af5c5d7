// The result of attention, a quad at a time.
const VALUE_QUADS = ${VALUE_QUADS}u;
// Where a query has seen no key yet, this stands for its largest score.
const LOWEST = -0x1.fffffep127f;
#if HALF
alias Quad = vec2u;
#if BRAIN_FLOAT
fn pair_of(a: f32, b: f32) -> u32 { return encode_bfloat16(a) | (encode_bfloat16(b) << 16u); }
fn floats_of(word: u32) -> vec2f { return vec2f(decode_bfloat16(word), decode_bfloat16(word >> 16u)); }
#else
fn pair_of(a: f32, b: f32) -> u32 { return encode_float16(a) | (encode_float16(b) << 16u); }
fn floats_of(word: u32) -> vec2f { return vec2f(decode_float16(word), decode_float16(word >> 16u)); }
#end
fn narrowed(x: vec4f) -> Quad { return vec2u(pair_of(x.x, x.y), pair_of(x.z, x.w)); }
fn widened(x: Quad) -> vec4f { return vec4f(floats_of(x.x), floats_of(x.y)); }
#else
alias Quad = vec4f;
fn narrowed(x: vec4f) -> Quad { return x; }
fn widened(x: Quad) -> vec4f { return x; }
#end
@group(0) @binding(0) var<storage, read_write> out: array<Quad>;

// Where a query's result starts. A plane is one head of one item of the batch.
fn result_of(plane: u32, query: u32) -> u32 { return ((plane / p.heads * p.queries + query) * p.heads + plane % p.heads) * VALUE_QUADS; }

// What makes a query's shares add up to 1, or 0 if they are all 0.
fn inverse_of(total: f32) -> f32 { return pick(divide(1.0, total), 0.0, size_bits(total) == 0u); }
