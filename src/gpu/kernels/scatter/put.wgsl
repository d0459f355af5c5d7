// Writes values at positions of their own, as far as those lie in this dispatch's window of the target.
@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let i = 4u * ${THREADS}u * group_number(id, grid) + t;
  if (i >= p.count) { return; }
  let values = evaluate0(0u, i);
  let places = evaluate1(0u, i) - p.first;
#for k in 4
  if (i + ${k}u * ${THREADS}u < p.count && places[${k}] < p.entries${TARGET}) { write(p.offset${TARGET} + places[${k}], values[${k}]); }
#end
}
