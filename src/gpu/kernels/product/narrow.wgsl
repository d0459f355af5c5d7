// A matmul with up to 16 terms and 8 columns. A thread makes a quad of one row, and the right side is in workgroup memory.
#include gpu/kernels/value.wgsl
#include gpu/kernels/product/tail.wgsl
#for s in 2
@group(0) @binding(${BINDING${s}}) var<storage, read> side${s}: array<Value>;
#end

var<workgroup> right: array<array<Values, ${QUADS}>, 16>;

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let quad = t % ${QUADS}u;
  if (t / ${QUADS}u < p.k) {
    let at = p.start1 + t / ${QUADS}u * p.row_step1 + min(4u * quad + vec4u(0u, 1u, 2u, 3u), vec4u(p.width - 1u)) * p.column_step1;
    right[t / ${QUADS}u][quad] = Values(side1[at.x], side1[at.y], side1[at.z], side1[at.w]);
  }
  let row = (group_number(id, grid) * ${THREADS}u + t) / ${QUADS}u;
  let start = p.start0 + min(row, p.m - 1u) * p.row_step0;
#for k in 16
  var term${k} = Value();
  if (${k}u < p.k) { term${k} = side0[start + ${k}u * p.column_step0]; }
#end
  workgroupBarrier();
  var total = Values();
#for k in 16
  if (${k}u < p.k) { total += term${k} * right[${k}][quad]; }
#end
  if (row < p.m) { finish(spot_of(row, 4u * quad), total); }
}
