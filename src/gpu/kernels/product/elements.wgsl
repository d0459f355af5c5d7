// getN(at) reads one element of side N, which is s here, unless that is bound as vectors.
#if VECTOR${s}
@group(0) @binding(${BINDING${s}}) var<storage, read> side${s}: array<vec${VECTOR${s}}<Value>>;
#else
#if HALF
@group(0) @binding(${BINDING${s}}) var<storage, read> side${s}: array<u32>;
fn get${s}(at: u32) -> Value { return from_half(side${s}[at / 2u] >> (at % 2u * 16u)); }
#else
@group(0) @binding(${BINDING${s}}) var<storage, read> side${s}: array<Value>;
fn get${s}(at: u32) -> Value { return side${s}[at]; }
#end
#end
