// Adds up the parts of a matmul whose k was split, and runs its tail.
#include gpu/kernels/value.wgsl
@group(0) @binding(${PARTS}) var<storage, read> parts: array<Value>;

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let i = 4u * (group_number(id, grid) * ${THREADS}u + t);
  if (i >= p.count) { return; }
  var total = Values();
  for (var split = 0u; split < p.splits; split += 8u) {
#for u in 8
    let at${u} = min(split + ${u}u, p.splits - 1u) * p.count + i;
    let part${u} = Values(parts[at${u}], parts[at${u} + 1u], parts[at${u} + 2u], parts[at${u} + 3u]);
#end
#for u in 8
#for k in 4
    total[${k}] = plus(total[${k}], select(Value(), part${u}[${k}], split + ${u}u < p.splits));
#end
#end
  }
  store(0u, i, p.count, evaluate(0u, i, total));
}
