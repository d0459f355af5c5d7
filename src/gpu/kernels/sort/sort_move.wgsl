// The last step of a radix pass: moves a chunk's items to their places, a tile at a time. They are put in order in
// workgroup memory first, so that those with one digit are written side by side.
#include gpu/kernels/sort/sort_tile.wgsl
@group(0) @binding(0) var<storage, read_write> out: array<Word>;
@group(0) @binding(1) var<storage, read> source: array<Word>;
#if INDICES
@group(0) @binding(2) var<storage, read_write> out_indices: array<u32>;
@group(0) @binding(${SOURCE_INDICES}) var<storage, read> source_indices: array<u32>;
#end
@group(0) @binding(${STARTS}) var<storage, read> starts: array<u32>;

// For each digit: from an item's place in the tile to its place in this dispatch's window of the output.
var<workgroup> jumps: array<u32, 256>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let t = thread_index % THREADS;
  let group = p.first_group + group_number(id, grid);
  if (group >= p.end_group) { return; }
  let row = group / p.chunks;
  let chunk = group - row * p.chunks;
#for d in DIGITS
  var next${d} = starts[(row * 256u + (t * DIGITS + ${d}u) % 256u) * p.chunks + chunk] - p.window_start;
#end
  let end = min(p.length, (chunk + 1u) * p.chunk);
  for (var first = chunk * p.chunk; first < end; first += TILE) {
    let count = end - first;
    let words = Words(
#for r in ITEMS
      source[p.source_start + row * p.length + first + item_place(t, ${r}u)],
#end
    );
    // What lies past the end has the last digit, and so stays there.
    let places = rank(t, Items(
#for r in ITEMS
      select(255u, digit_of(words[${r}], p.shift), item_place(t, ${r}u) < count),
#end
    ));
    if (t * DIGITS < 256u) {
#for d in DIGITS
      jumps[t * DIGITS + ${d}u] = next${d} - digit_starts[${d}];
      next${d} += digit_counts[${d}];
#end
    }
    let sorted = exchange(places, words, t, THREADS);
#if INDICES
    var indices = Items();
#for r in ITEMS
    indices[${r}] = first + item_place(t, ${r}u);
#end
    if (p.has_indices != 0u) {
#for r in ITEMS
      indices[${r}] = source_indices[p.source_indices_start + row * p.length + indices[${r}]];
#end
    }
#end
#for r in ITEMS
    let word${r} = sorted[${r}];
#end
#for r in ITEMS
    let to${r} = select(0xffffffffu, jumps[digit_of(word${r}, p.shift)] + ${r}u * THREADS + t, ${r}u * THREADS + t < count);
#end
#for r in ITEMS
    if (to${r} < p.window) { out[p.out_start + to${r}] = word${r}; }
#end
    workgroupBarrier();
#if INDICES
    post(places, indices);
#for r in ITEMS
    let index${r} = atomicLoad(&board[${r}u * THREADS + t]);
#end
#for r in ITEMS
    if (to${r} < p.window) { out_indices[p.out_indices_start + to${r}] = index${r}; }
#end
    workgroupBarrier();
#end
  }
}
