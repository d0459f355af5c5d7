// A team of TEAM threads works on one matrix of p.m by p.n, in place in `a`. A workgroup has one team or several.
// Barriers need every thread, so a team with no matrix goes through the motions with no rows.
#include gpu/kernels/number.wgsl
@group(0) @binding(0) var<storage, read_write> status: array<u32>;
@group(0) @binding(${IN0}) var<storage, read> given: array<Number>;
@group(0) @binding(${MATRIX}) var<storage, read_write> a: array<Number>;

const TEAM = ${TEAM}u;
var<workgroup> partials: array<Number, ${THREADS}>;
var<workgroup> places: array<u32, ${THREADS}>;

var<private> thread: u32;
var<private> member: u32;
var<private> matrix: u32;
var<private> rows: u32;
var<private> columns: u32;

fn a_at(i: u32, j: u32) -> u32 { return p.matrix + (matrix * p.m + i) * p.n + j; }

fn meet() {
  storageBarrier();
  workgroupBarrier();
}

fn join_team(group: u32, t: u32) {
  thread = t;
  member = t % TEAM;
  matrix = (group * ${THREADS}u + t) / TEAM;
  rows = select(0u, p.m, matrix < p.count);
  columns = select(0u, p.n, matrix < p.count);
  for (var e = member; e < rows * p.n; e += TEAM) { a[a_at(0u, e)] = given[p.in0 + matrix * p.m * p.n + e]; }
}

fn leave_team(outcome: u32) {
  if (member == 0u && rows > 0u) { status[p.out0 + matrix] = outcome; }
}

// The first row from `first` on that has the largest entry of a column, and its size.
struct Largest { row: u32, size: Real }

fn largest_in(column: u32, first: u32) -> Largest {
  var best = Largest(first, Real());
  for (var i = first + member; i < rows; i += TEAM) {
    let size = rough_size(a[a_at(i, column)]);
    if (is_larger(size, best.size)) { best = Largest(i, size); }
  }
  partials[thread] = number_of(best.size);
  places[thread] = best.row;
  for (var gap = TEAM / 2u; gap > 0u; gap /= 2u) {
    workgroupBarrier();
    if (member < gap) {
      let own = re(partials[thread]);
      let other = re(partials[thread + gap]);
      if (is_larger(other, own) || (!is_larger(own, other) && places[thread + gap] < places[thread])) {
        partials[thread] = partials[thread + gap];
        places[thread] = places[thread + gap];
      }
    }
  }
  workgroupBarrier();
  best = Largest(places[thread - member], re(partials[thread - member]));
  meet();
  return best;
}

fn team_sum(own: Number) -> Number {
  partials[thread] = own;
  for (var gap = TEAM / 2u; gap > 0u; gap /= 2u) {
    workgroupBarrier();
    if (member < gap) { partials[thread] = sum_of(partials[thread], partials[thread + gap]); }
  }
  workgroupBarrier();
  let total = partials[thread - member];
  meet();
  return total;
}
