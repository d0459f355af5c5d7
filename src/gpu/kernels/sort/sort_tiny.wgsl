// Sorts very short rows. An element's place is the number of those in its row that come before it.
#include gpu/kernels/sort/sort_key.wgsl
@group(0) @binding(0) var<storage, read_write> out: array<Word>;
@group(0) @binding(1) var<storage, read> source: array<Word>;
#if INDICES
@group(0) @binding(2) var<storage, read_write> out_indices: array<u32>;
#end
const THREADS = ${THREADS}u;

var<workgroup> keys: array<Word, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let first = group_number(id, grid) * p.chunk;
  let word = source[p.source_start + first + t];
  let key = key_of(word);
  keys[t] = key;
  workgroupBarrier();
  if (t >= p.chunk || first + t >= p.count) { return; }
  let index = t % p.length;
  var place = first + t - index;
  for (var other = 0u; other < p.length; other += 4u) {
#for k in 4
    let key${k} = keys[(t - index + other + ${k}u) % THREADS];
    place += u32((other + ${k}u < p.length) & (is_below(key${k}, key) | (is_same(key${k}, key) & (other + ${k}u < index))));
#end
  }
  out[p.out_start + place] = word;
#if INDICES
  out_indices[p.out_indices_start + place] = index;
#end
}
