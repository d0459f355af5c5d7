// The first step of a radix pass: counts the digits of each chunk of each row. The counts lie as (row, digit, chunk),
// so that a scan of them gives where each chunk's items of each digit go.
#include gpu/kernels/sort/sort_key.wgsl
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(1) var<storage, read> source: array<Word>;
const THREADS = 256u;
const COPIES = 8u;

var<workgroup> counts: array<atomic<u32>, 256u * COPIES>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let t = thread_index % THREADS;
  let group = p.first_group + group_number(id, grid);
  if (group >= p.end_group) { return; }
  let row = group / p.chunks;
  let chunk = group - row * p.chunks;
#for k in 8
  atomicStore(&counts[${k}u * THREADS + t], 0u);
#end
  workgroupBarrier();
  let end = min(p.length, (chunk + 1u) * p.chunk);
  for (var i = chunk * p.chunk + t; i < end; i += 16u * THREADS) {
#for k in 16
    let word${k} = source[p.source_start + row * p.length + i + ${k}u * THREADS];
#end
#for k in 16
    if (i + ${k}u * THREADS < end) { atomicAdd(&counts[digit_of(word${k}, p.shift) * COPIES + t % COPIES], 1u); }
#end
  }
  workgroupBarrier();
  var total = 0u;
#for k in 8
  total += atomicLoad(&counts[t * COPIES + (t / 4u + ${k}u) % COPIES]);
#end
  out[(row * 256u + t) * p.chunks + chunk] = total;
}
