// Adds up the rows that have the same index, which have been sorted by it. A thread takes CHUNK rows of a quad of
// columns. A run that ends among them is added to the output, which no other thread of the dispatch then touches.
// The last run may go on, so it becomes a row of the next, shorter dispatch. No atomics, and always the same order.
#include gpu/kernels/value.wgsl
const CHUNK = ${CHUNK}u;
const GAP = ${GAP}u;

@group(0) @binding(0) var<storage, read_write> out: array<Value>;
@group(0) @binding(${PARTS}) var<storage, read_write> parts: array<Value>;
@group(0) @binding(${KEYS}) var<storage, read> keys: array<u32>;
#if ORDER
@group(0) @binding(${ORDER}) var<storage, read> order: array<u32>;
#end

// A row stands for p.span of the first dispatch's, and has the index of the last.
fn key_at(row: u32) -> u32 { return keys[min(row * p.span + p.span, p.key_count) - 1u] - p.first_key; }

fn add_to_output(matrix: u32, key: u32, column: u32, total: Values) {
  if (key >= p.key_window) { return; }
  let at = p.out_start + matrix * p.out_matrix_step + key * p.out_row_step + column;
#for k in 4
  if (column + ${k}u * GAP < p.width) { out[at + ${k}u * GAP] = plus(out[at + ${k}u * GAP], total[${k}]); }
#end
}

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let thread = group_number(id, grid) * ${THREADS}u + t;
  let part = thread / p.quads_across;
  let across = thread - part * p.quads_across;
  let column = across / GAP * 4u * GAP + across % GAP;
  let matrix = part / p.chunks;
  if (matrix >= p.matrices || column >= p.width) { return; }
  let first = (part - matrix * p.chunks) * CHUNK;
  let end = min(first + CHUNK, p.rows);
  var key = 0u;
  var total = Values();
  for (var top = first; top < end; top += ${UNROLL}u) {
#for u in UNROLL
    let row${u} = min(top + ${u}u, end - 1u);
    let key${u} = key_at(row${u});
#if ORDER
    let x${u} = evaluate(matrix * p.rows + order[row${u}], column);
#else
    let x${u} = evaluate(matrix * p.rows + row${u}, column);
#end
#end
#for u in UNROLL
    if (top + ${u}u < end) {
      let is_first = top + ${u}u == first;
      if (key${u} != key && !is_first) { add_to_output(matrix, key, column, total); }
      total = Values(
#for k in 4
        select(plus(total[${k}], x${u}[${k}]), x${u}[${k}], key${u} != key || is_first),
#end
      );
      key = key${u};
    }
#end
  }
  if (p.chunks == 1u) {
    add_to_output(matrix, key, column, total);
    return;
  }
#for k in 4
  if (column + ${k}u * GAP < p.width) { parts[part * p.width + column + ${k}u * GAP] = total[${k}]; }
#end
}
