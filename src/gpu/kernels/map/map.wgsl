// An elementwise expression. Each thread loads all its quads before it stores any.
@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let stride = 4u * ${THREADS}u;
  let first = group_number(id, grid) * stride * ${QUADS}u + t * ${THREAD_STEP}u;
  if (first >= p.count) { return; }
#for q in QUADS
  let quad${q} = evaluate(0u, first + ${q}u * stride);
#end
#for q in QUADS
  store(0u, first + ${q}u * stride, p.count, quad${q});
#end
#if LOADS
  report_bad_indices();
#end
}
