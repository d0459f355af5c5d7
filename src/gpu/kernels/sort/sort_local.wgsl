// Sorts rows that fit in a tile, all in workgroup memory. Where a tile holds several, the row is one more digit.
#include gpu/kernels/sort/sort_tile.wgsl
@group(0) @binding(0) var<storage, read_write> out: array<Word>;
@group(0) @binding(1) var<storage, read> source: array<Word>;
#if INDICES
@group(0) @binding(2) var<storage, read_write> out_indices: array<u32>;
#end

fn moved(t: u32, places: Items, items: Items) -> Items {
  post(places, items);
  let result = Items(
#for r in ITEMS
    atomicLoad(&board[item_place(t, ${r}u)]),
#end
  );
  workgroupBarrier();
  return result;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let t = thread_index % THREADS;
  let first = group_number(id, grid) * p.chunk;
  if (first >= p.count) { return; }
  let count = min(p.chunk, p.count - first);
  var words = Words();
  var origins = Items();  // The row, and below it the index in 16 bits.
#for r in ITEMS
  let place${r} = item_place(t, ${r}u);
  words[${r}] = source[p.source_start + first + place${r}];
  origins[${r}] = ((place${r} / p.length) << 16u) | (place${r} % p.length);
#end
  for (var turn = 0u; turn < p.passes + u32(count > p.length); turn++) {
    // What lies past the end has the last digit, and so stays there.
    let places = rank(t, Items(
#for r in ITEMS
      select(255u, select(origins[${r}] >> 16u, digit_of(words[${r}], p.shift + 8u * turn), turn < p.passes), place${r} < count),
#end
    ));
    words = exchange(places, words, item_place(t, 0u), 16u);
    workgroupBarrier();
    origins = moved(t, places, origins);
  }
#for r in ITEMS
  if (place${r} < count) {
    out[p.out_start + first + place${r}] = words[${r}];
#if INDICES
    out_indices[p.out_indices_start + first + place${r}] = origins[${r}] & 0xffffu;
#end
  }
#end
}
