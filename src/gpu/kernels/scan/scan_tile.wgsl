// A scan of one tile, in which each thread has QUADS quads. Elements are numbered j, and may form rows, at whose starts
// the scan begins afresh. The kernel defines since(j): how many elements of its row come before j.
#include gpu/kernels/reduce/total.wgsl
const THREADS = ${THREADS}u;
const QUADS = ${QUADS}u;
const TILE = 4u * QUADS * THREADS;
#include gpu/kernels/scan/scan_threads.wgsl

fn neutral() -> Total { return total_from(p.neutral0, p.neutral1); }

// Whether the row of element j reaches back `count` elements.
fn reaches(j: u32, count: u32) -> bool { return ${HAS_ROWS} == 0 || since(j) >= count; }

fn join(before: Total, own: Total, in_one_row: bool) -> Total { return select(own, combine(before, own), in_one_row); }

var<workgroup> totals: array<Total, QUADS * THREADS / 32u * 33u>;

// The gaps spread one thread's quads over the banks.
fn slot(quad: u32) -> u32 { return quad + quad / 32u; }

// Turns the totals of the tile's quads into running totals, and gives the last.
fn scan_tile(t: u32, tile: u32) -> Total {
  let last = tile * TILE + 4u * QUADS * t + 3u;  // Of this thread's first quad.
  workgroupBarrier();
  var run = neutral();
#for q in QUADS
  run = join(run, totals[slot(t * QUADS + ${q}u)], reaches(last + 4u * ${q}u, 4u));
  let run${q} = run;
#end
  let before = scan_threads(t, run, min(t, since(last + 4u * (QUADS - 1u)) / (4u * QUADS)));
#for q in QUADS
  totals[slot(t * QUADS + ${q}u)] = join(before, run${q}, t > 0u && reaches(last + 4u * ${q}u, 4u * ${q}u + 4u));
#end
  workgroupBarrier();
  return totals[slot(QUADS * THREADS - 1u)];
}

// After scan_tile: the total of the tile's quads before this one.
fn before_quad(quad: u32) -> Total { return select(totals[slot(max(quad, 1u) - 1u)], neutral(), quad == 0u); }
