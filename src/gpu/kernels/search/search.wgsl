// Binary search in a window of a sorted row. A thread's four searches go in step, so that their loads overlap.
#include gpu/kernels/value.wgsl
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(${ROW}) var<storage, read> row: array<Value>;

fn keys_of(x: vec4<Value>) -> vec4u {
#if FLOAT
  return vec4u(sort_key_f32(x.x), sort_key_f32(x.y), sort_key_f32(x.z), sort_key_f32(x.w));
#else
  return bitcast<vec4u>(x) ^ vec4u(${SIGNED}u * SIGN);
#end
}

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let i = 4u * (group_number(id, grid) * ${THREADS}u + t);
  if (i >= p.count) { return; }
  let wanted = keys_of(evaluate(0u, i));
  var first = vec4u();
  for (var left = p.length; left > 0u; left /= 2u) {
    let step = (left + 1u) / 2u;
    let at = p.start + first + step - 1u;
    let seen = keys_of(vec4(row[at.x], row[at.y], row[at.z], row[at.w]));
    first += select(vec4u(), vec4u(step), (seen < wanted) | ((seen == wanted) & vec4(p.right != 0u)));
  }
#for k in 4
  if (i + ${k}u < p.count) {
    let at = at${OUTPUT}(0u, i + ${k}u);
    if (p.continues != 0u) { first[${k}] += out[at]; }
    out[at] = first[${k}];
  }
#end
}
