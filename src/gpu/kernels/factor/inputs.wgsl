// What every kernel of this folder binds. givenN(i, j) is an entry of input N, in this thread's matrix.
#include gpu/kernels/number.wgsl
@group(0) @binding(0) var<storage, read_write> status: array<u32>;
var<private> matrix: u32;

#for i in INPUTS
@group(0) @binding(${IN${i}}) var<storage, read> input${i}: array<Number>;
fn given${i}(i: u32, j: u32) -> Number {
  return input${i}[p.in${i} + matrix * p.step${i}_0 + i * p.step${i}_1 + j * p.step${i}_2];
}
#end
