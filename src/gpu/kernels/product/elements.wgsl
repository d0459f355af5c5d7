// getN(at) reads one element of side N, which is s here, as a T, unless that is bound as vectors.
#if VECTOR${s}
@group(0) @binding(${BINDING${s}}) var<storage, read> side${s}: array<vec${VECTOR${s}}<T>>;
#else
#if HALF
@group(0) @binding(${BINDING${s}}) var<storage, read> side${s}: array<u32>;
#if BRAIN_FLOAT
fn get${s}(at: u32) -> T { return decode_bfloat16(side${s}[at / 2u] >> (at % 2u * 16u)); }
#else
fn get${s}(at: u32) -> T { return decode_float16(side${s}[at / 2u] >> (at % 2u * 16u)); }
#end
#else
@group(0) @binding(${BINDING${s}}) var<storage, read> side${s}: array<T>;
fn get${s}(at: u32) -> T { return side${s}[at]; }
#end
#end
