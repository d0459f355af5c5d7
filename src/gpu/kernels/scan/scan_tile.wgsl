// A scan of one tile, in which each thread has QUADS quads. Elements are numbered j, and may form rows, at whose starts
// the scan begins afresh. The kernel defines since(j): how many elements of its row come before j.
#include gpu/kernels/reduce/total.wgsl
const THREADS = ${THREADS}u;
const QUADS = ${QUADS}u;
const TILE = 4u * QUADS * THREADS;
fn neutral() -> Total { return total_from(p.neutral0, p.neutral1); }
#include gpu/kernels/scan/scan_threads.wgsl

// Whether the row of element j reaches back `count` elements.
fn reaches(j: u32, count: u32) -> bool { return ${HAS_ROWS} == 0 || since(j) >= count; }

fn join(before: Total, own: Total, in_one_row: bool) -> Total { return select(own, combine(before, own), in_one_row); }

var<workgroup> totals: array<Total, QUADS * THREADS / 32u * 33u>;

// The gaps spread one thread's quads over the banks.
fn slot(quad: u32) -> u32 { return quad + quad / 32u; }

// Gives the tile's total from those of its quads, and leaves what before_quad needs.
fn scan_tile(t: u32, tile: u32) -> Total {
  let first = tile * TILE + 4u * QUADS * t;
  workgroupBarrier();
  var run = neutral();
#for q in QUADS
  run = join(run, totals[slot(t * QUADS + ${q}u)], reaches(first + 4u * ${q}u + 3u, 4u));
  totals[slot(t * QUADS + ${q}u)] = run;
#end
  scan_threads(t, run, since(first + 4u * QUADS - 1u) / (4u * QUADS), ${HAS_ROWS} != 0);
  return span_totals[SPANS];
}

// What comes before a stretch, in three parts. A result takes them one by one, the nearest first, just as the totals
// were made. So each stretch starts from the very value that the last one ends with, and no sum steps back.
struct Before { near: Total, middle: Total, far: Total }

fn after(before: Before, own: Total) -> Total { return prepend(before.far, prepend(before.middle, prepend(before.near, own))); }

// After scan_tile: what its tile has of the row before the quad, which starts at element j.
fn before_quad(j: u32, quad: u32) -> Before {
  return Before(select(totals[slot(max(quad, 1u) - 1u)], neutral(), quad % QUADS == 0u),
                select(neutral(), before_in_span(quad / QUADS), reaches(j, 4u * (quad % QUADS) + 1u)),
                select(neutral(), before_span(quad / QUADS), reaches(j, 4u * (quad % (QUADS * SPAN)) + 1u)));
}
