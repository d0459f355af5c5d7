// getN(at) reads one element of side N, which is s here, as a T, unless that is bound as vectors.
#if HALF
#if ${s}
#else
// The half of a word in which element `at` lies.
#if BRAIN_FLOAT
fn half_at(word: u32, at: u32) -> f32 { return decode_bfloat16(word >> (at % 2u * 16u)); }
#else
fn half_at(word: u32, at: u32) -> f32 { return decode_float16(word >> (at % 2u * 16u)); }
#end
#end
#if QUAD_LOADS${s}
alias Stored${s} = vec2u;
#else
alias Stored${s} = u32;
fn get${s}(at: u32) -> T { return half_at(side${s}[at / 2u], at); }
#end
#else
#if VECTOR${s}
alias Stored${s} = vec${VECTOR${s}}<T>;
#else
alias Stored${s} = T;
fn get${s}(at: u32) -> T { return side${s}[at]; }
#end
#end
@group(0) @binding(${BINDING${s}}) var<storage, read> side${s}: array<Stored${s}>;
