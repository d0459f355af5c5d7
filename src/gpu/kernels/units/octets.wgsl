// See copy_octets().
@group(0) @binding(0) var<storage, read_write> out: array<vec4u>;
@group(0) @binding(1) var<storage, read> source: array<u32>;

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let number = group_number(id, grid) * ${THREADS}u + t;
  if (number >= p.count) { return; }
  var left = number;
  var start = p.start;
#for d in RANK
  let place${d} = left % p.size${d};
  left /= p.size${d};
  start += place${d} * p.step${d};
#end
#for k in 8
  let at${k} = start + ${k}u * p.along;
  let half${k} = select(0u, (source[at${k} / 2u] >> (at${k} % 2u * 16u)) & 0xffffu, 8u * place${AXIS} + ${k}u < p.length);
#end
  out[number] = vec4u(half0, half2, half4, half6) | (vec4u(half1, half3, half5, half7) << vec4u(16u));
}
