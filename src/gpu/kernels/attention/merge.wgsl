// Adds up the parts of lone.wgsl.
#include gpu/kernels/attention/output.wgsl
@group(0) @binding(1) var<storage, read> parts: array<vec4f>;

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let number = group_number(id, grid) * ${THREADS}u + t;
  if (number >= p.rows * VALUE_QUADS) { return; }
  let first = number / VALUE_QUADS * p.splits;
  var top = LOWEST;
  for (var split = 0u; split < p.splits; split++) { top = max(top, parts[(first + split) * (VALUE_QUADS + 1u) + VALUE_QUADS].x); }
  var mixed = vec4f();
  var total = 0.0;
  for (var split = 0u; split < p.splits; split++) {
    let at = (first + split) * (VALUE_QUADS + 1u);
    let fade = falling_exp(parts[at + VALUE_QUADS].x - top);
    mixed += fade * parts[at + number % VALUE_QUADS];
    total += fade * parts[at + VALUE_QUADS].y;
  }
  let row = number / VALUE_QUADS;
  out[result_of(row / p.queries, row % p.queries) + number % VALUE_QUADS] = narrowed(mixed * inverse_of(total));
}
