// Binary search in a window of a sorted row. A thread's four searches go in step, so that their loads overlap.
#include gpu/kernels/value.wgsl
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(${ROW}) var<storage, read> row: array<Value>;

fn key_of(x: Value) -> Word { return select(order_of(x), ~Word(), is_not_number(x)); }

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let i = 4u * (group_number(id, grid) * ${THREADS}u + t);
  if (i >= p.count) { return; }
  let wanted = evaluate(0u, i);
  var first = vec4u();
  for (var left = p.length; left > 0u; left /= 2u) {
    let step = (left + 1u) / 2u;
    let at = p.start + first + step - 1u;
#for k in 4
    let seen${k} = key_of(row[at[${k}]]);
#end
#for k in 4
    let key${k} = key_of(wanted[${k}]);
    first[${k}] += select(0u, step, is_below(seen${k}, key${k}) | (is_same(seen${k}, key${k}) & (p.right != 0u)));
#end
  }
#for k in 4
  if (i + ${k}u < p.count) {
    let at = at${OUTPUT}(0u, i + ${k}u);
    if (p.continues != 0u) { first[${k}] += out[at]; }
    out[at] = first[${k}];
  }
#end
}
