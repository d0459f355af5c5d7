// A scan down the columns of matrices. `lanes` threads share a quad of columns, and each takes ROWS rows at a step.
// Where there are too few columns to fill the GPU, they are split into chunks: a first dispatch only writes each
// chunk's total to `parts`, and a second scans.
#include gpu/kernels/reduce/total.wgsl
const THREADS = ${THREADS}u;
const ROWS = ${ROWS}u;
const GAP = ${GAP}u;

// Planes with a total for each column. The first two take turns to carry totals from one window to the next.
@group(0) @binding(${PARTS}) var<storage, read_write> parts: array<Total>;

alias Quad = array<Total, 4>;

var<workgroup> handed: array<Quad, THREADS>;

fn neutrals() -> Quad {
  let one = total_from(p.neutral0, p.neutral1);
  return Quad(one, one, one, one);
}

fn combine_quads(a: Quad, b: Quad) -> Quad {
  return Quad(combine(a[0], b[0]), combine(a[1], b[1]), combine(a[2], b[2]), combine(a[3], b[3]));
}

fn part_at(plane: u32, quad: u32) -> u32 { return (plane * p.quads + quad) * 4u; }

fn get_part(plane: u32, quad: u32) -> Quad {
  let at = part_at(plane, quad);
  return Quad(parts[at], parts[at + 1u], parts[at + 2u], parts[at + 3u]);
}

fn put_part(plane: u32, quad: u32, totals: Quad) {
#for k in 4
  parts[part_at(plane, quad) + ${k}u] = totals[${k}];
#end
}

struct Scanned { before: Quad, all: Quad }

fn scan_lanes(t: u32, own: Quad) -> Scanned {
  let slots = THREADS >> p.lane_bits;
  if (slots == THREADS) { return Scanned(neutrals(), own); }
  var total = own;
  for (var back = slots; ; back *= 2u) {
    workgroupBarrier();
    handed[t] = total;
    workgroupBarrier();
    if (back == THREADS) { break; }
    if (t >= back) { total = combine_quads(handed[t - back], total); }
  }
  var before = neutrals();
  if (t >= slots) { before = handed[t - slots]; }
  return Scanned(before, handed[THREADS - slots + (t & (slots - 1u))]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let t = thread_index % THREADS;
  let group = group_number(id, grid);
  let split = group / p.tiles;
  if (split >= p.splits) { return; }
  let lanes = 1u << p.lane_bits;
  let slots = THREADS >> p.lane_bits;
  let lane = t >> countTrailingZeros(slots);
  let quad = (group - split * p.tiles) * slots + (t & (slots - 1u));
  let matrix = quad / p.quads_across;
  let across = quad - matrix * p.quads_across;
  let column = across / GAP * 4u * GAP + across % GAP;
  let live = quad < p.quads && column < p.width;

  var carry = neutrals();
  if (p.writes != 0u && split > 0u) {
    for (var other = lane; other < split; other += lanes) { carry = combine_quads(carry, get_part(2u + other, quad)); }
    carry = scan_lanes(t, carry).all;
  }
  if (p.writes != 0u && p.continues != 0u) { carry = combine_quads(get_part(p.carry, quad), carry); }

  let end = min(p.length, (split + 1u) * p.chunk);
  for (var top = split * p.chunk; top < end; top += lanes * ROWS) {
    let first = top + lane * ROWS;
    var own = neutrals();
#for r in ROWS
    let o${r} = matrix * p.length + p.first_row + min(first + ${r}u, end - 1u) * p.row_step;
    let x${r} = evaluate(o${r}, column);
#end
#for r in ROWS
    let terms${r} = Quad(to_total(x${r}[0]), to_total(x${r}[1]), to_total(x${r}[2]), to_total(x${r}[3]));
    if (first + ${r}u < end) { own = combine_quads(own, terms${r}); }
#end
    let scanned = scan_lanes(t, own);
    if (p.writes != 0u && live) {
      var run = combine_quads(carry, scanned.before);
#for r in ROWS
#if EXCLUSIVE
      let result${r} = run;
      run = combine_quads(run, terms${r});
#else
      run = combine_quads(run, terms${r});
      let result${r} = run;
#end
      if (first + ${r}u < end) {
        store(o${r}, column, p.width,
              Values(to_value(result${r}[0]), to_value(result${r}[1]), to_value(result${r}[2]), to_value(result${r}[3])));
      }
#end
    }
    carry = combine_quads(carry, scanned.all);
  }
  if (lane != 0u || !live) { return; }
  if (p.writes == 0u) {
    put_part(2u + split, quad, carry);
  } else if (p.hands_on != 0u && end == p.length) {
    put_part(1u - p.carry, quad, carry);
  }
}
