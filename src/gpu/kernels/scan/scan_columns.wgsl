// A scan down the columns of matrices. `lanes` threads share a quad of columns, and each takes ROWS rows at a step.
// Where there are too few columns to fill the GPU, they are split into chunks: a first dispatch only writes each
// chunk's total to `parts`, and a second scans.
//
// As in scan_tile.wgsl, a result that ROUNDS takes what comes before it part by part, just as the totals were made.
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

fn prepend_quads(a: Quad, b: Quad) -> Quad {
  return Quad(prepend(a[0], b[0]), prepend(a[1], b[1]), prepend(a[2], b[2]), prepend(a[3], b[3]));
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

fn hand_on(t: u32, own: Quad) {
  workgroupBarrier();
  handed[t] = own;
  workgroupBarrier();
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
  let slot = t & (slots - 1u);
  let quad = (group - split * p.tiles) * slots + slot;
  let matrix = quad / p.quads_across;
  let across = quad - matrix * p.quads_across;
  let column = across / GAP * 4u * GAP + across % GAP;
  let live = quad < p.quads && column < p.width;

  // Each lane adds up a span of earlier chunks. `near` has those of this chunk's span, and `far` all before them.
  var near = neutrals();
  var far = neutrals();
  if (p.writes != 0u && p.continues != 0u) { far = get_part(p.carry, quad); }
  if (p.writes != 0u && split > 0u) {
    for (var other = lane * p.span; other < min(split, (lane + 1u) * p.span); other++) {
      near = combine_quads(near, get_part(2u + other, quad));
    }
    hand_on(t, near);
    for (var other = 0u; other < split / p.span; other++) { far = combine_quads(far, handed[other * slots + slot]); }
    near = handed[split / p.span * slots + slot];
  }

#if ROUNDS
  var carry = neutrals();
#else
  var carry = combine_quads(far, near);
#end
  let end = min(p.length, (split + 1u) * p.chunk);
  for (var top = split * p.chunk; top < end; top += lanes * ROWS) {
    let first = top + lane * ROWS;
    var own = neutrals();
#for r in ROWS
    let o${r} = matrix * p.length + p.first_row + min(first + ${r}u, end - 1u) * p.row_step;
    let x${r} = evaluate(o${r}, column);
#end
#for r in ROWS
    // In a branch, each row's loads would wait for the row before.
    let terms${r} = Quad(
#for k in 4
      select(neutrals()[0], to_total(x${r}[${k}]), first + ${r}u < end),
#end
    );
#if EXCLUSIVE
    var run${r} = own;
    own = combine_quads(own, terms${r});
#else
    own = combine_quads(own, terms${r});
    var run${r} = own;
#end
#end
    // In each round, the right half of a stretch of lanes gets the total of the left half.
    for (var side = slots; side < THREADS; side *= 2u) {
      hand_on(t, own);
      if ((t & side) != 0u) {
        let left = handed[(t & ~(side - 1u)) - slots + slot];
        own = combine_quads(left, own);
#if ROUNDS
        if (p.writes != 0u) {
#for r in ROWS
          run${r} = prepend_quads(left, run${r});
#end
        }
#end
      }
    }
    var before = neutrals();
    if (slots < THREADS) {
      hand_on(t, own);
      if (t >= slots) { before = handed[t - slots]; }
      own = handed[THREADS - slots + slot];
    }
    if (p.writes != 0u && live) {
#for r in ROWS
#if ROUNDS
      let result${r} = prepend_quads(far, prepend_quads(near, prepend_quads(carry, run${r})));
#else
      let result${r} = combine_quads(combine_quads(carry, before), run${r});
#end
      if (first + ${r}u < end) {
        store(o${r}, column, p.width,
              Values(to_value(result${r}[0]), to_value(result${r}[1]), to_value(result${r}[2]), to_value(result${r}[3])));
      }
#end
    }
    carry = combine_quads(carry, own);
  }
  if (lane != 0u || !live) { return; }
  if (p.writes == 0u) {
    put_part(2u + split, quad, carry);
  } else if (p.hands_on != 0u && end == p.length) {
#if ROUNDS
    carry = combine_quads(far, combine_quads(near, carry));
#end
    put_part(1u - p.carry, quad, carry);
  }
}
